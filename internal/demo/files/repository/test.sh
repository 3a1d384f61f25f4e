#!/bin/sh
status=0
expect() {
	got=$(sh slugify.sh "$1")
	[ "$got" = "$2" ] || { echo "FAIL: slugify '$1' gave '$got', want '$2'"; status=1; }
}
expect 'keeping bees' 'keeping-bees'
expect 'Keeping Bees' 'keeping-bees'
expect 'Wax, Honey & More' 'wax-honey-more'
exit $status
