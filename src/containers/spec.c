/*
 * The hook that sees a container's spec before the runtime does. --privileged asks for writable mounts of
 * /sys and the devices, which the kernel refuses, as the box's are read-only and locked. It gets them
 * read-only.
 *
 * The spec is edited as text, since its limits can be numbers that are too large for jansson. Podman writes
 * it without spaces, and within a string each quote is escaped, so these patterns match nothing else.
 */
#include <string.h>

#include "box/fs.h"
#include "inside.h"

#define LONGEST_SPEC (64 << 20)

#define TYPE(name) ("\"type\":\"" name "\"")
#define SOURCE(path) ("\"source\":\"" path "\"")

/* A device can be written to on a read-only mount too. */
static const char *const kinds[] = { TYPE("sysfs"),	  TYPE("cgroup"),
				     SOURCE("/sys"),	  SOURCE("/dev/full"),
				     SOURCE("/dev/null"), SOURCE("/dev/random"),
				     SOURCE("/dev/tty"),  SOURCE("/dev/urandom"),
				     SOURCE("/dev/zero"), SOURCE(CONTAINERS_TUNNEL) };

int spec_fit(int input, int output, struct error *err)
{
	cleanup_buf struct buf spec = { 0 };

	if (fs_read_all(input, LONGEST_SPEC, &spec) < 0)
		return error_sys(err, "cannot read the container's spec");
	array_each (kind, kinds, spec.data ? COUNT(kinds) : 0) {
		for (char *mount = spec.data; (mount = strstr(mount, *kind)); mount++) {
			char *option = memmem(mount, strcspn(mount, "}"), "\"rw\"", 4);

			if (option)
				option[2] = 'o';
		}
	}
	if (fs_write_all(output, buf_text(&spec), spec.length) < 0)
		return error_sys(err, "cannot write the container's spec");
	return 0;
}
