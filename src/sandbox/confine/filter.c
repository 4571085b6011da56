/* The seccomp filter: a short list of ways round the namespaces, and the calls that init looks at. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "box/fs.h"
#include "confine.h"

#define API_WITH_LISTENERS 5

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

/* ENOSYS where programs are used to doing without. Calls that need a capability on the host fail anyway. */
static const struct refusal {
	int call, code;
	int argument; /* with `value`, if that is not 0: refuse only then */
	uint32_t value;
} refusals[] = {
	/* The keyring has no namespace. */
	{ SCMP_SYS(keyctl), ENOSYS, 0, 0 },
	{ SCMP_SYS(add_key), ENOSYS, 0, 0 },
	{ SCMP_SYS(request_key), ENOSYS, 0, 0 },
	/* Nor have the kernel's log, and sockets to a hypervisor. */
	{ SCMP_SYS(syslog), EPERM, 0, 0 },
	{ SCMP_SYS(socket), EAFNOSUPPORT, 0, AF_VSOCK },
	/* These type into a terminal. */
	{ SCMP_SYS(ioctl), EPERM, 1, TIOCSTI },
	{ SCMP_SYS(ioctl), EPERM, 1, TIOCLINUX },
	/* What goes through a ring goes past this filter. */
	{ SCMP_SYS(io_uring_setup), ENOSYS, 0, 0 },
	/* Large parts of the kernel that builds do not need and exploits do. */
	{ SCMP_SYS(bpf), EPERM, 0, 0 },
	{ SCMP_SYS(perf_event_open), EPERM, 0, 0 },
	{ SCMP_SYS(userfaultfd), EPERM, 0, 0 },
	/* A file handle names a file without a path, and so without its mask. */
	{ SCMP_SYS(open_by_handle_at), EPERM, 0, 0 },
};

/* Code could be run from what these make, as neither Landlock nor a noexec mount reaches there. */
static const int new_file_systems[] = { SCMP_SYS(memfd_create), SCMP_SYS(fsopen) };

static const struct trap {
	const char *name;
	int call;
	enum filter_traps when;
	enum trapped_call kind;
} trapped[] = {
	{ "rename", SCMP_SYS(rename), TRAP_OVERLAY, CALL_RENAME },
	{ "renameat", SCMP_SYS(renameat), TRAP_OVERLAY, CALL_RENAMEAT },
	{ "renameat2", SCMP_SYS(renameat2), TRAP_OVERLAY, CALL_RENAMEAT2 },
	{ "link", SCMP_SYS(link), TRAP_OVERLAY, CALL_LINK },
	{ "linkat", SCMP_SYS(linkat), TRAP_OVERLAY, CALL_LINKAT },
	{ "utimensat", SCMP_SYS(utimensat), TRAP_OVERLAY, CALL_TOUCH },
	{ "execve", SCMP_SYS(execve), TRAP_EXEC | TRAP_PROGRAMS, CALL_EXECVE },
	{ "execveat", SCMP_SYS(execveat), TRAP_EXEC | TRAP_PROGRAMS, CALL_EXECVEAT },
	{ "access", SCMP_SYS(access), TRAP_PROGRAMS, CALL_ACCESS },
	{ "faccessat", SCMP_SYS(faccessat), TRAP_PROGRAMS, CALL_ACCESSAT },
	{ "faccessat2", SCMP_SYS(faccessat2), TRAP_PROGRAMS, CALL_ACCESSAT },
	{ "open", SCMP_SYS(open), TRAP_SYSTEM, CALL_OPEN },
	{ "openat", SCMP_SYS(openat), TRAP_SYSTEM, CALL_OPENAT },
	{ "creat", SCMP_SYS(creat), TRAP_SYSTEM, CALL_CHANGE },
	{ "truncate", SCMP_SYS(truncate), TRAP_SYSTEM, CALL_CHANGE },
	{ "chmod", SCMP_SYS(chmod), TRAP_SYSTEM, CALL_CHANGE },
	{ "chown", SCMP_SYS(chown), TRAP_SYSTEM, CALL_CHANGE },
	{ "setxattr", SCMP_SYS(setxattr), TRAP_SYSTEM, CALL_CHANGE },
	{ "lchown", SCMP_SYS(lchown), TRAP_SYSTEM, CALL_CHANGE_LINK },
	{ "lsetxattr", SCMP_SYS(lsetxattr), TRAP_SYSTEM, CALL_CHANGE_LINK },
	{ "fchmodat", SCMP_SYS(fchmodat), TRAP_SYSTEM, CALL_CHMODAT },
	{ "fchownat", SCMP_SYS(fchownat), TRAP_SYSTEM, CALL_CHOWNAT },
	{ "kill", SCMP_SYS(kill), TRAP_SYSTEM, CALL_KILL },
};

/* Each trap costs a switch to init and back, so what the arguments rule out is not trapped. */
static int add_trap(scmp_filter_ctx filter, const struct trap *trap, unsigned traps)
{
	const struct scmp_arg_cmp second_and_no_third[] = { { 1, SCMP_CMP_NE, 0, 0 },
							    { 2, SCMP_CMP_EQ, 0, 0 } };
	const struct scmp_arg_cmp may_execute = { trap->kind == CALL_ACCESS ? 1 : 2, SCMP_CMP_MASKED_EQ,
						  UINT32_MAX, X_OK };
	unsigned conditions = 0;
	int code = 0;

	if (trap->kind == CALL_ACCESS || trap->kind == CALL_ACCESSAT)
		return seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, trap->call, 1, &may_execute);
	if (trap->kind == CALL_OPEN || trap->kind == CALL_OPENAT) {
		for (unsigned access = O_WRONLY; !code && access <= O_RDWR; access++) {
			const struct scmp_arg_cmp flags = { trap->kind == CALL_OPEN ? 1 : 2,
							    SCMP_CMP_MASKED_EQ,
							    O_ACCMODE | O_EXCL | O_DIRECTORY, access };

			code = seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, trap->call, 1, &flags);
		}
		return code;
	}
	if (trap->kind == CALL_KILL || trap->kind == CALL_TOUCH)
		conditions = traps & TRAP_SYSTEM ? 1 : 2;
	return seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, trap->call, conditions, second_and_no_third);
}

static int add_rules(scmp_filter_ctx filter, unsigned traps)
{
	uint32_t native = seccomp_arch_native();
	int code = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));

	/* 32-bit programs get the same rules; those of any other convention get nothing. */
	if (!code && (native == SCMP_ARCH_X86_64 || native == SCMP_ARCH_AARCH64))
		code = seccomp_arch_add(filter, native == SCMP_ARCH_X86_64 ? SCMP_ARCH_X86 : SCMP_ARCH_ARM);
	array_each (rule, refusals, COUNT(refusals)) {
		/* The kernel looks at only the low 32 bits of these arguments, so the filter must too. */
		struct scmp_arg_cmp only = { rule->argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, rule->value };

		if (!code)
			code = seccomp_rule_add_array(filter, SCMP_ACT_ERRNO(rule->code), rule->call,
						      rule->value != 0, &only);
	}
	array_each (call, new_file_systems, COUNT(new_file_systems))
		if (!code && (traps & REFUSE_NEW_FILE_SYSTEMS))
			code = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), *call, 0);
	array_each (trap, trapped, COUNT(trapped))
		if (!code && (trap->when & traps))
			code = add_trap(filter, trap, traps);
	return code;
}

int filter_build(unsigned traps, struct buf *program, struct error *err)
{
	/* Every kernel that box runs on has this much, so libseccomp need not try it out. */
	seccomp_api_set(API_WITH_LISTENERS);
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
	cleanup_close int file = memfd_create("filter", MFD_CLOEXEC);
	int code = !filter || file < 0 ? -errno : add_rules(filter, traps);

	if (!code)
		code = seccomp_export_bpf(filter, file);
	seccomp_release(filter);
	errno = -code;
	if (code || lseek(file, 0, SEEK_SET) < 0 || fs_read_all(file, SIZE_MAX, program) < 0)
		return error_sys(err, "cannot build the system-call filter");
	return 0;
}

static int load(const struct buf *program, unsigned long flags)
{
	struct sock_fprog code = { program->length / sizeof(struct sock_filter), (void *)program->data };

	/* Without that flag, kernels before 5.16 slow a filtered process down with Spectre mitigations. */
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
			    &code);
}

int filter_load(const struct buf *program, unsigned traps, int *listener, struct error *err)
{
	cleanup_buf struct buf plain = { 0 };

	*listener = -1;
	if (!(traps & ~REFUSE_NEW_FILE_SYSTEMS))
		return load(program, 0) < 0 ? error_sys(err, "cannot load the system-call filter") : 0;
	/* Since Linux 5.19, a signal need not interrupt a call that init is working on. */
	*listener = load(program, SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
	if (*listener < 0 && errno == EINVAL)
		*listener = load(program, SECCOMP_FILTER_FLAG_NEW_LISTENER);
	if (*listener >= 0)
		return 0;
	if (errno != EBUSY || (traps & TRAP_EXEC))
		return error_sys(err, "cannot load the system-call filter");
	traps &= REFUSE_NEW_FILE_SYSTEMS;
	return filter_build(traps, &plain, err) < 0 ? -1 : filter_load(&plain, traps, listener, err);
}

enum trapped_call filter_identify(uint32_t arch, int number)
{
	array_each (trap, trapped, COUNT(trapped))
		if (number == (arch == seccomp_arch_native()
				       ? trap->call
				       : seccomp_syscall_resolve_name_arch(arch, trap->name)))
			return trap->kind;
	return CALL_UNKNOWN;
}
