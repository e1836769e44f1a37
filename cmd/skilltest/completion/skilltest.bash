# bash completion for skilltest. The program answers; see completion.go.

_skilltest() {
	# bash also splits at = and :, so join the words that no space parts.
	local line=${COMP_LINE:0:COMP_POINT} words=() rest word i n=-1
	for ((i = 0; i <= COMP_CWORD; i++)); do
		rest=${line#"${line%%[![:space:]]*}"}
		word=${COMP_WORDS[i]}
		((i < COMP_CWORD)) || word=$rest
		if ((i == 0)) || [[ $rest != "$line" ]]; then n=$((n + 1)); fi
		words[n]=${words[n]-}$word
		line=${rest#"$word"}
	done

	local program=${1/#\~\//$HOME/} kept=${words[n]%"$2"} kind=
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word rest; do COMPREPLY+=("${word#"$kept"}"); done
	} < <("$program" __stage:complete "${words[@]:1}" 2>/dev/null)

	# bash 3 has no compopt, and offers files whenever there is nothing else.
	case $kind in
	words) compopt +o default 2>/dev/null ;;
	folders) compopt +o default -o dirnames 2>/dev/null ;;
	esac
	return 0
}

complete -o default -F _skilltest skilltest
