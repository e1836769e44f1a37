#compdef skilltest
# zsh completion for skilltest. The program answers; see completion.go.

_skilltest() {
	local program=${${(Q)words[1]}/#\~\//$HOME/} line
	local -a answer choices
	answer=("${(@f)$("$program" __stage:complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

	case $answer[1] in
	files) compset -P '--[^=]#='; _files ;;
	folders) compset -P '--[^=]#='; _files -/ ;;
	words)
		for line in "${(@)answer[2,-1]}"; do
			choices+=("${${line//:/\\:}/$'\t'/:}")
		done
		_describe skilltest choices
		;;
	esac
}

# Either autoloaded from a folder in fpath, or sourced.
if [[ $funcstack[1] == _skilltest ]]; then
	_skilltest "$@"
else
	compdef _skilltest skilltest
fi
