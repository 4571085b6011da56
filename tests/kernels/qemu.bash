# shellcheck shell=bash
# Boots a guest and reads its console. What is put in $payload is the guest's /opt/test, whose `guest` runs first.
PATH=$PATH:/usr/sbin:/sbin
BUILD=$(realpath "${BUILD:-build}")
PROGRAMS=${PROGRAMS:-$BUILD}
CACHE=${IMAGES:-$BUILD/kernels}
read -ra kernels <<<"${KERNELS:-6.1 6.12}"
# shellcheck source=tests/kernels/images.bash
. tests/kernels/images.bash

# A guest that prints nothing for this long has hung.
SILENCE_SECONDS=${SILENCE_SECONDS:-300}
# Emulation translates a program once for each address that it is loaded at, so `norandmaps` saves the most.
QUICK_KERNEL='norandmaps nokaslr mitigations=off init_on_alloc=0 no_timer_check cryptomgr.notests'

die() {
	echo "$*" >&2
	exit 2
}

cut_power() {
	[[ -z ${guest:-} ]] || { kill -KILL "$guest" && wait "$guest"; } 2>/dev/null || true
	guest=
}

# /dev/kvm can exist and still not run a guest. With no root to mount, a kernel that does run panics at once.
pick_accelerator() {
	if [[ -w /dev/kvm ]] && timeout 5 qemu-system-x86_64 -accel kvm -cpu host -nodefaults -display none -no-reboot \
		-serial stdio -kernel "$CACHE/linux-${kernels[0]}/vmlinuz" -append 'console=ttyS0 panic=-1' \
		</dev/null 2>&1 | grep 'Unable to mount root' >/dev/null; then
		echo '-accel kvm -cpu host'
	else
		echo '-accel tcg -cpu qemu64'
	fi
}

# prepare_guests SIZE PACKAGE...
prepare_guests() {
	local kernel
	mkdir -p "$CACHE" "$BUILD/kernels"
	work=$(mktemp -d "$BUILD/kernels/run.XXXXXX")
	trap 'cut_power; rm -rf "$work"' EXIT
	root=$(root_image "$@")
	for kernel in "${kernels[@]}"; do
		fetch_kernel "$kernel"
	done
	read -ra accelerator <<<"$(pick_accelerator)"
	payload=$work/initramfs/payload passed=0 failed=0
	mkdir -p "$payload"
}

make_initramfs() {
	local tree=$work/initramfs
	rm -rf "$tree/modules"
	mkdir -p "$tree"/{bin,dev,root,sys}
	cp "$(command -v busybox)" "$tree/bin"
	cp tests/kernels/init "$tree"
	cp -r "$CACHE/linux-$1/modules" "$tree"
	chmod -R a+rX "$tree"
	(cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$work/initramfs.cpio"
}

# run_guest KERNEL NAME KERNEL-ARGUMENTS QEMU-ARGUMENT...: counts its results, and kills QEMU as soon as it has ended.
run_guest() {
	local line log=$BUILD/kernels/linux-$1-$2.log
	make_initramfs "$1"
	rm -f "$work/console" "$log"
	mkfifo "$work/console"
	qemu-system-x86_64 "${accelerator[@]}" -m 3072 -nodefaults -display none -nic none -no-reboot -serial stdio \
		-kernel "$CACHE/linux-$1/vmlinuz" -initrd "$work/initramfs.cpio" \
		-append "console=ttyS0 quiet panic=-1 $QUICK_KERNEL $3" \
		-drive "if=none,id=root,format=raw,snapshot=on,file=${root//,/,,}" \
		-device virtio-blk-pci,drive=root,serial=root,addr=3 "${@:4}" </dev/null >"$work/console" 2>&1 &
	guest=$!
	while IFS= read -rt "$SILENCE_SECONDS" line; do
		line=${line%$'\r'}
		echo "$line" >>"$log"
		case $line in
		'== end') cut_power && return ;;
		'ok '*) passed=$((passed + 1)) ;;&
		'not ok '*) failed=$((failed + 1)) ;;&
		'ok '* | 'not ok '* | '# '*) echo "$line" ;;
		esac
	done <"$work/console"
	sed '/Kernel panic/q' "$log" | tail -n 20 >&2
	die "the guest stopped or hung: its console is in $log"
}
