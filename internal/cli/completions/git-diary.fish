# Completes `git-diary` and `git diary`.
function __git_diary_complete
    set -l words (commandline -opc)
    set -l diary (contains -i -- diary $words[2..2]; and echo 2; or echo 1)[-1]
    set -e words[1..$diary]
    set -l current (commandline -ct)
    git-diary complete $words "$current" 2>/dev/null
end

complete -c git-diary -f -n '__git_diary_complete | string length -q' -a '(__git_diary_complete)'
complete -c git -f -n '__fish_seen_subcommand_from diary; and __git_diary_complete | string length -q' -a '(__git_diary_complete)'
