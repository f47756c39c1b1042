# Joins SQL fragments into one script. A fragment may use:
#
#   @set NAME VALUE   from here on, @NAME@ stands for the rest of this line
#   @include FILE     the lines of that template in extension/, which the variable "folder" names

function expand(line,    words, name, path, status) {
	split(line, words, " ")
	if (words[1] == "@set") {
		sub(/^@set +[A-Z_]+ */, "", line)
		values[words[2]] = line
	} else if (words[1] == "@include") {
		path = folder "/" words[2]
		while ((status = (getline line < path)) > 0)
			expand(line)
		close(path)
		if (status < 0) {
			print FILENAME ": cannot read " path > "/dev/stderr"
			exit 1
		}
	} else {
		for (name in values)
			gsub("@" name "@", values[name], line)
		print line
	}
}

{ expand($0) }
