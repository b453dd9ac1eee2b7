# Completes `git-diary` and, through git's own completion, `git diary`.
_git_diary() {
	local first=1 IFS=$'\n'
	if [[ ${COMP_WORDS[0]##*/} != git-diary ]]; then
		while ((first < COMP_CWORD)) && [[ ${COMP_WORDS[first++]} != diary ]]; do :; done
	fi
	COMPREPLY=($(git-diary complete "${COMP_WORDS[@]:first:COMP_CWORD-first+1}" 2>/dev/null | cut -f1 | sed 's/$/ /'))
}
complete -o bashdefault -o default -o nospace -F _git_diary git-diary
