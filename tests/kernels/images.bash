# shellcheck shell=bash
# What a guest boots from. Each part is made once, in $CACHE; remove it to have it made again.

# shellcheck disable=SC2034 # for run
GUEST_PACKAGES=(git sqlite3 util-linux mount)
# shellcheck disable=SC2034 # for session
SESSION_PACKAGES=(systemd systemd-sysv udev kmod dbus-user-session libpam-systemd polkitd uidmap openssh-server
	openssh-client bats python3 jq git sqlite3 util-linux mount procps iproute2 curl ca-certificates socat strace attr
	busybox-static apt podman crun slirp4netns fuse-overlayfs podman-compose netavark aardvark-dns iptables catatonit
	bubblewrap docker-compose sshfs fuse3)
GUEST_MODULES=(virtio_pci virtio_blk crc32c_generic ext4 xfs btrfs overlay)

# The machine's own sources of Debian packages, which are those that the programs under test were built against.
debian_sources() {
	# shellcheck disable=SC2016 # These are apt's variables.
	apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Origin: Debian' 'Identifier: Packages' |
		sort -u
}

# The packages of the libraries that the programs link.
library_packages() {
	readelf -d "$PROGRAMS"/bin/box "$PROGRAMS"/libexec/box/* | sed -n 's/.*NEEDED.*\[\(.*\)\]/*\/\1/p' | sort -u |
		xargs dpkg-query -S | cut -d: -f1 | sort -u
}

# root_image SIZE PACKAGE...: prints the path of a Debian root, which is named after what it holds.
root_image() {
	local size=$1 packages image
	packages=$(printf '%s\n' "${@:2}" | sort -u | paste -sd,)
	image=$CACHE/root-$(cksum <<<"$packages" | cut -d' ' -f1).img
	if [[ ! -e $image ]]; then
		# shellcheck disable=SC2016 # The hooks get the root as $1.
		debian_sources | mmdebstrap --quiet --variant=essential --include="$packages" --format=tar \
			--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
			--customize-hook='echo "tester:x:1000:1000::/nonexistent:/bin/bash" >>"$1/etc/passwd"' \
			--customize-hook='echo "tester:x:1000:" >>"$1/etc/group"' \
			"$(. /etc/os-release && echo "$VERSION_CODENAME")" "$image.tar" - >&2 || return
		# shellcheck disable=SC2016
		fakeroot sh -ec 'mkdir "$1.d"; tar -C "$1.d" -xf "$1.tar"; mkfs.ext4 -q -O ^has_journal -d "$1.d" "$1.new" "$2"' \
			- "$image" "$size" >&2 || return
		rm -rf "$image.d" "$image.tar"
		mv "$image.new" "$image"
	fi
	echo "$image"
}

# Leaves vmlinuz and the modules, numbered in the order to load them, in $CACHE/linux-SERIES; and all modules as a disk.
fetch_kernel() {
	local dir=$CACHE/linux-$1 package release module count=10
	[[ -e $dir/modules.img ]] && return
	package=$(apt-cache search --names-only "^linux-image-${1//./\\.}\\.[0-9]+[-+][0-9a-z]+-cloud-amd64\$" |
		cut -d' ' -f1 | sort -V | tail -n1)
	[[ $package ]] || { echo "apt offers no Linux $1: Debian 12 has both 6.1 and 6.12" >&2 && return 1; }
	release=${package#linux-image-}
	rm -rf "$dir" "$dir.tmp" "$dir.new"
	mkdir -p "$dir.tmp/lib" "$dir.new/modules"
	(cd "$dir.tmp" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" && dpkg-deb -x ./*.deb .)
	[[ -e $dir.tmp/lib/modules ]] || ln -s ../usr/lib/modules "$dir.tmp/lib/modules"
	depmod -b "$dir.tmp" "$release"
	for module in $(modprobe -d "$dir.tmp" -S "$release" -C /dev/null -a --show-depends "${GUEST_MODULES[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
		count=$((count + 1))
		xz -dcf "$module" >"$dir.new/modules/$count-$(basename "${module%.xz}")"
	done
	mkfs.ext4 -q -O ^has_journal -d "$dir.tmp/lib/modules/" "$dir.new/modules.img" 400M >/dev/null
	cp "$dir.tmp/boot/vmlinuz-$release" "$dir.new/vmlinuz"
	rm -rf "$dir.tmp"
	mv "$dir.new" "$dir"
}
