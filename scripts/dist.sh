#!/usr/bin/env bash
# Builds the archives, the Debian packages and their checksums in dist/.
# usage: scripts/dist.sh VERSION [OS/ARCH...]
set -euo pipefail
umask 022
version=$1
shift
targets=("$@")
((${#targets[@]})) || targets=({linux,darwin,windows}/{amd64,arm64})
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf dist
mkdir dist
scripts/share.sh ./git-diary "$stage/share"

# git writes both formats, so no further tool is needed.
archive() {
	local tree=$1 file=$2 git=(git --git-dir "$1.git" --work-tree "$1")
	git init --quiet --bare "$tree.git"
	"${git[@]}" -c core.autocrlf=false add --force --all
	"${git[@]}" archive --prefix "${tree##*/}/" --output "$file" "$("${git[@]}" write-tree)"
}

package() {
	local tree=$1 arch=$2 usr=$1.deb/usr
	mkdir -p "$tree.deb/DEBIAN" "$usr/bin"
	cp "$tree/bin/git-diary" "$usr/bin/"
	cp -R "$tree/share" "$usr/"
	mv "$usr/share/zsh/site-functions" "$usr/share/zsh/vendor-completions"
	gzip -9n "$usr"/share/man/man1/*
	install -D -m 644 LICENSE "$usr/share/doc/git-diary/copyright"
	cp -R README.md CHANGELOG.md "$tree/NOTICES" docs "$usr/share/doc/git-diary/"
	cat >"$tree.deb/DEBIAN/control" <<-END
		Package: git-diary
		Version: $version
		Architecture: $arch
		Maintainer: git-diary maintainers <maintainers@git-diary.invalid>
		Installed-Size: $(du -sk "$usr" | cut -f1)
		Depends: git (>= 1:2.36)
		Suggests: gnupg, man-db
		Section: vcs
		Priority: optional
		Description: signed, searchable diary of work with coding agents
		 Records each turn of Claude Code, Codex and Gemini CLI as a signed commit
		 in a git repository of its own, optionally encrypted with OpenPGP.
	END
	dpkg-deb --root-owner-group --build "$tree.deb" "dist/git-diary_${version}_$arch.deb" >/dev/null
}

for target in "${targets[@]}"; do
	os=${target%/*} arch=${target#*/}
	name=git-diary_${version}_${os}_$arch
	echo "$name"
	mkdir -p "$stage/$name/bin"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.release=$version" -o "$stage/$name/bin/" ./cmd/git-diary
	cp -R "$stage/share" README.md CHANGELOG.md LICENSE docs "$stage/$name/"
	tail -n +1 internal/price/genai/LICENSE internal/redact/gitleaks/LICENSE >"$stage/$name/NOTICES" # of the data in the program
	if [ "$os" = windows ]; then
		archive "$stage/$name" "$PWD/dist/$name.zip"
	else
		archive "$stage/$name" "$PWD/dist/$name.tar.gz"
	fi
	if [ "$os" = linux ]; then
		package "$stage/$name" "$arch"
	fi
done
(cd dist && sha256sum -- * >SHA256SUMS)
