#!/bin/sh
# Stands in for systemctl. It starts nothing, but leaves the links that systemd
# would, and answers from them. The call itself is on record, as any program's is.

scope=system now= quiet= verb= units= skip=
for word; do
	[ "$skip" ] && skip= && continue
	case $word in
	--version) echo 'systemd 252 (252.39-1~deb12u1)' && exit ;;
	--user) scope=user ;;
	--now) now=1 ;;
	-q | --quiet) quiet=1 ;;
	-p | --property | -t | --type | --state | -n | --lines | -s | --signal) skip=1 ;;
	-*) ;;
	*) if [ "$verb" ]; then units="$units $word"; else verb=$word; fi ;;
	esac
done

if [ $scope = user ]; then
	config=${XDG_CONFIG_HOME:-$HOME/.config}/systemd/user
	folders="$config $HOME/.local/share/systemd/user /etc/systemd/user /usr/lib/systemd/user"
	state=/run/user/1000/systemd/units target=default.target
else
	config=/etc/systemd/system
	folders="$config /run/systemd/system /usr/local/lib/systemd/system /lib/systemd/system"
	state=/run/systemd/units target=multi-user.target
fi

say() { [ "$quiet" ] || echo "$@"; }

# Sets file and wanted for the unit. One that has no file is taken to exist, so
# that a script goes on as it would on the machine that it was written for.
look_up() {
	file=/lib/systemd/system/$unit wanted=$target
	for folder in $folders; do
		[ -f "$folder/$unit" ] && file=$folder/$unit && break
	done
	[ -f "$given" ] && case $given in /*) file=$given ;; esac
	[ -r "$file" ] || return 0
	while IFS='= ' read -r key value _ || [ "$key" ]; do
		[ "$key" = WantedBy ] && wanted=$value
	done <"$file"
}

# Runs a command that changes the state, or fails as systemd does without root.
change() {
	"$@" 2>/dev/null && return
	echo "Failed to $verb $unit: Access denied" >&2
	exit 1
}

link() {
	[ -d "${2%/*}" ] || change mkdir -p "${2%/*}"
	change ln -sfn "$1" "$2"
}
start() { link "$unit" "$running"; }
stop() { change rm -f "$running"; }

case $verb in
is-system-running) say running && exit ;;
get-default) echo graphical.target && exit ;;
esac

code=0
for given in $units; do
	unit=${given##*/}
	case $unit in
	*.service | *.timer | *.socket | *.path | *.target | *.mount) ;;
	*) unit=$unit.service ;;
	esac
	look_up
	running=$state/invocation:$unit enabled=$config/$wanted.wants/$unit
	active=inactive sub=dead loaded=disabled
	[ -L "$running" ] && active=active sub=running
	[ -L "$enabled" ] && loaded=enabled

	case $verb in
	start | restart | reload-or-restart) start ;;
	stop | kill) stop ;;
	enable | reenable)
		link "$file" "$enabled"
		say "Created symlink $enabled → $file." >&2
		[ -z "$now" ] || start
		;;
	disable)
		change rm -f "$enabled"
		[ -z "$now" ] || stop
		;;
	mask) link /dev/null "$config/$unit" ;;
	unmask) [ ! -c "$config/$unit" ] || change rm -f "$config/$unit" ;;
	is-active) say $active; [ $active = active ] || code=3 ;;
	is-enabled) say $loaded; [ $loaded = enabled ] || code=1 ;;
	is-failed) say $active; code=1 ;;
	status)
		printf '● %s\n     Loaded: loaded (%s; %s)\n     Active: %s (%s)\n' "$unit" "$file" $loaded $active $sub
		[ $active = active ] || code=3
		;;
	show) printf 'Id=%s\nLoadState=loaded\nActiveState=%s\nSubState=%s\n' "$unit" $active $sub ;;
	cat) echo "# $file" && cat "$file" || code=1 ;;
	esac
done
exit $code
