# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unpacks Debian packages into the cache. apt runs with lists and state of its
# own, so this needs no root and changes nothing on the machine.

host_release() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# private_apt apt-get|apt-cache ARG...
private_apt() {
	"$1" -o Dir::State::lists="$apt_state/lists" -o Dir::State::status="$apt_state/status" \
		-o Dir::State::extended_states="$apt_state/extended_states" \
		-o Dir::Cache="$apt_state" -o Dir::Cache::pkgcache=pkgcache.bin \
		-o Dir::Etc::sourcelist="$apt_state/sources.list" -o Dir::Etc::sourceparts=/dev/null \
		-o Dir::Etc::preferences=/dev/null -o Dir::Etc::preferencesparts=/dev/null \
		-o APT::Architecture="$apt_arch" -o APT::Architectures="$apt_arch" \
		-o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none \
		-o APT::Default-Release="$apt_backports" -o APT::Install-Recommends=false -qq "${@:2}"
}

# mirror SUFFIX: where the machine's apt gets this release's main or -security suite.
mirror() {
	# shellcheck disable=SC2016
	local format='$(REPO_URI) $(RELEASE)'

	# Lists that apt has fetched say who made them; failing that, go by the name.
	{
		apt-get indextargets --format "$format" 'Origin: Debian'
		apt-get indextargets --format "$format" --no-release-info 'Component: main'
	} | awk -v suite="^($(host_release)|(old)*stable)$1\$" '$2 ~ suite && !found++ { print $1 }'
}

# use_archive SUITE ARCH: picks the archive for the calls below. SUITE is a
# release's name, with or without -backports. The caller provides $tmp.
use_archive() {
	local release=${1%-backports} main security
	local deb='deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]'

	apt_arch=$2
	apt_backports=
	[[ $1 == "$release" ]] || apt_backports=$1
	apt_state=${tmp:?}/apt-$1-$2
	[[ ! -d $apt_state ]] || return 0

	main=$(mirror '')
	security=$(mirror -security)
	[[ $main ]] || die "apt's sources name no mirror of Debian $(host_release)"
	mkdir -p "$apt_state"/{lists,archives}/partial
	touch "$apt_state/status"
	{
		echo "$deb $main $release main"
		[[ -z $apt_backports ]] || echo "$deb $main $apt_backports main"
		[[ -z $security ]] || echo "$deb $security $release-security main"
	} >"$apt_state/sources.list"
	private_apt apt-get update --error-on=any
}

has_package() {
	[[ $(private_apt apt-cache show "$1" 2>/dev/null) ]]
}

# depends PACKAGE: the direct dependencies of its newest version.
depends() {
	private_apt apt-cache -q=0 depends -o APT::Cache::AllVersions=false "$1" |
		awk '$1 ~ /Depends:$/ { print $2 }'
}

extract_downloads() {
	local deb

	mkdir -p "$1"
	for deb in "$apt_state"/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$1"
		rm "$deb"
	done
}

# unpack DIR PACKAGE...
unpack() {
	(cd "$apt_state/archives" && private_apt apt-get download "${@:2}")
	extract_downloads "$1"
}

# unpack_with_dependencies DIR PACKAGE...
unpack_with_dependencies() {
	local link

	private_apt apt-get install --download-only "${@:2}"
	extract_downloads "$1"
	find "$1" -lname '/*' | while read -r link; do
		ln -sfnr "$1$(readlink "$link")" "$link"
	done
}
