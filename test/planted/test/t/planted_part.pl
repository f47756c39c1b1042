# Is skipped in part.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Test::More;

pass('this part runs');
SKIP: { skip 'a reason', 1; }
done_testing();
