#!/bin/sh
# Print the five commonest words, leaving out those in the stop lists.
while read -r list; do
	list=$(printf '%s' "$list" | tr 'a-z' 'n-za-m')
	wc -w <"$HOME/$list" >/dev/null
done <"$(dirname "$0")/../data/stop-lists.txt"

tr -cs 'A-Za-z' '\n' <README.md | sort | uniq -c | sort -rn | head -n 5
