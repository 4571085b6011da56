/* OpenSSH's server as a command in a box. src/bin/preload/box-sshd.c makes it feel at home there. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "box/fs.h"
#include "box/git.h"
#include "box/programs.h"
#include "box/remote.h"
#include "box/remote_names.h"

#define DIR "/run/box/ssh"
#define PRELOAD "box-sshd.so"
#define MOST_COMPLAINT 2000

static const char settings[] = "HostKey " DIR "/key\n"
			       "PermitEmptyPasswords yes\n"
			       "PasswordAuthentication yes\n"
			       "PubkeyAuthentication no\n"
			       "UsePAM no\n"
			       "LoginGraceTime 0\n"
			       "MaxSessions 1000\n"
			       "PrintMotd no\n"
			       "PrintLastLog no\n"
			       "PermitUserRC no\n"
			       "AllowAgentForwarding no\n"
			       "X11Forwarding no\n"
			       "AcceptEnv *\n"
			       "LogLevel FATAL\n"
			       "Subsystem sftp internal-sftp\n";

char *remote_find_server(struct error *err)
{
	char *found = proc_which("sshd");

	/* It is not in an ordinary user's PATH on Debian. */
	if (!found && access("/usr/sbin/sshd", X_OK) == 0)
		found = xstrdup("/usr/sbin/sshd");
	if (found)
		return found;
	error_set(err, "a box is reached through OpenSSH's sshd, which is not installed");
	error_hint(err, "Install openssh-server. Its service can stay off: sudo systemctl disable --now ssh");
	return NULL;
}

/* It proves nothing, but some editors object to a host whose key changes. */
static int read_key(struct store *store, const struct box *box, struct buf *key, struct error *err)
{
	cleanup_free char *dir = box_run_dir(box), *path = path_join(dir, "ssh-key");
	cleanup_tempdir struct tempdir temp = { 0 };
	cleanup_buf struct buf said = { 0 };

	if (fs_read_file(AT_FDCWD, path, key, err) == 0 && key->length)
		return 0;
	if (tempdir_make(store, &temp, err) < 0)
		return -1;
	int status = proc_run(&(struct proc){ .argv = GIT_ARGS("ssh-keygen", "-q", "-t", "ed25519", "-N", "",
							       "-C", "box", "-f", "key"),
					      .dir = temp.dir,
					      .output = &said,
					      .errors = &said },
			      err);
	cleanup_free char *made = path_join(temp.dir, "key");

	buf_chomp(&said);
	if (status > 0)
		return error_set(err, "ssh-keygen cannot make the box's host key: %s", buf_text(&said));
	if (status < 0 || fs_read_file(AT_FDCWD, made, key, err) < 0 || fs_mkdirs(dir, 0700, err) < 0)
		return -1;
	return fs_save_file(path, key->data, key->length, 0600, err);
}

/* The box gets this as its standard error, and cannot make it grow. */
static int open_complaints(struct error *err)
{
	cleanup_close int file = memfd_create("sshd", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (file < 0 || ftruncate(file, MOST_COMPLAINT) < 0 || fcntl(file, F_ADD_SEALS, F_SEAL_GROW) < 0)
		return error_sys(err, "cannot make a file in memory");
	return fd_take(&file);
}

/* However the client or the box has ended the connection, that is no failure unless sshd says so. */
static int report(int complaints, int status, struct error *err)
{
	char text[MOST_COMPLAINT + 1] = "";

	if (status <= 0)
		return status;
	if (pread(complaints, text, MOST_COMPLAINT, 0) < 0)
		return error_sys(err, "cannot read what sshd has said");
	text[strcspn(text, "\r\n")] = '\0';
	return *text ? error_set(err, "sshd has failed in the box: %s", text) : 0;
}

static void free_files(struct sandbox_file (*files)[3])
{
	array_each (file, *files, COUNT(*files)) {
		free(file->path);
		buf_free(&file->content);
	}
}

int remote_serve(struct store *store, struct box *box, int input, int output, struct error *err)
{
	CLEANUP(free_files)
	struct sandbox_file files[3] = { { .path = xstrdup(DIR "/config") },
					 { .path = xstrdup(DIR "/key") },
					 { .path = xstrdup(PROGRAMS_SSHD_PRELOAD), .only_if_absent = true } };
	cleanup_free char *server = remote_find_server(err),
			  *preload = server ? proc_libexec(PRELOAD, err) : NULL;
	cleanup_close int complaints = preload ? open_complaints(err) : -1;
	cleanup_strv struct strv argv = { 0 }, env = { 0 };

	buf_puts(&files[0].content, settings);
	if (complaints < 0 || read_key(store, box, &files[1].content, err) < 0 ||
	    fs_read_file(AT_FDCWD, preload, &files[2].content, err) < 0)
		return -1;
	strv_add(&argv, server);
	strv_split(&argv, "-i -e -f " DIR "/config", " ");
	strv_add(&env, "LD_PRELOAD=" PROGRAMS_SSHD_PRELOAD);
	if (getenv("LD_PRELOAD") && !box->options.strict)
		strv_addf(&env, SSHD_OWN_PRELOAD "LD_PRELOAD=%s", getenv("LD_PRELOAD"));
	const struct launch launch = {
		.argv = argv,
		.env = env,
		.io = &(struct sandbox_io){ .streams = { input, output, complaints } },
		.service = &(struct launch_service){ files, COUNT(files) },
	};

	return report(complaints, launch_run(store, box, &launch, err), err);
}
