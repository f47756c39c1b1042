# Prints the sql blocks of a Markdown page. Other lines become empty, so that psql's errors give
# the page's line numbers.
/^ *```/ {
	in_sql = /^ *```sql *$/
	print ""
	next
}
{ print in_sql ? $0 : "" }
