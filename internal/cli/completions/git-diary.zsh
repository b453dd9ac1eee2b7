#compdef git-diary
#description record and search the work of coding agents

_git-diary() {
	local -a found
	found=(${(f)"$(git-diary complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	found=("${(@)${(@)found//:/\\:}/$'\t'/:}")
	_describe 'git diary' found || _files
}

if [[ ${funcstack[1]} == _git-diary ]]; then
	_git-diary "$@"
else
	compdef _git-diary git-diary
fi
