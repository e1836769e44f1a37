# fish completion for skilltest. The program answers; see completion.go.

function __skilltest_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -e words[1]
    set -l answer ($program __stage:complete $words "$current" 2>/dev/null)
    set -l kind $answer[1]
    set -e answer[1]

    set -l flag (string match -r -- '^--[^=]*=' "$current")
    set -l path (string replace -r -- '^--[^=]*=' '' "$current")
    switch "$kind"
        case files
            set answer "$flag"(__fish_complete_path "$path")
        case folders
            set answer "$flag"(__fish_complete_directories "$path" '')
    end
    string join \n -- $answer
end

complete -c skilltest -f -a '(__skilltest_complete)'
