/* The page's own files: one flat directory, which holds nothing of the user's or of a box's. */
#include <event2/buffer.h>
#include <fcntl.h>

#include "box/fs.h"
#include "box/proc.h"
#include "server.h"

#define INDEX "index.html"
#define POLICY \
	"default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; connect-src 'self'; " \
	"img-src 'self' data:; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

static const char *const types[][2] = {
	{ ".js", "text/javascript; charset=utf-8" },
	{ ".css", "text/css; charset=utf-8" },
	{ ".svg", "image/svg+xml" },
	{ ".png", "image/png" },
	{ ".woff2", "font/woff2" },
};

char *files_find(struct error *err)
{
	cleanup_free char *program = proc_libexec("box-ui", err);

	if (!program)
		return NULL;
	cleanup_free char *beside = path_join(program, "../../../share/box/ui"),
			  *dir = path_normalize(beside);

	if (fs_exists_in(dir, INDEX))
		return mem_take(&dir);
	error_set(err, "this build of box has no web page: %s/" INDEX " is missing", dir);
	error_hint(err,
		   "The page is built with Node.js and npm. In box's source, run 'make deps' and 'make', and "
		   "install again.");
	return NULL;
}

void files_serve(const struct ui *ui, struct evhttp_request *request, const char *name)
{
	const char *type = *name ? NULL : "text/html; charset=utf-8";
	cleanup_free char *path = path_join(ui->page_dir, *name ? name : INDEX);
	cleanup_buf struct buf bytes = { 0 };
	struct error err = { 0 };

	for (size_t i = 0; i < COUNT(types); i++)
		if (str_is_name(name) && str_ends(name, types[i][0]))
			type = types[i][1];
	if (!type || fs_read_file(AT_FDCWD, path, &bytes, &err) < 0) {
		error_set(&err, "the page has no such file");
		reply_refuse(request, HTTP_NOTFOUND, "request", &err);
		return;
	}
	reply_add_headers(request, type, POLICY);
	evbuffer_add(evhttp_request_get_output_buffer(request), buf_text(&bytes), bytes.length);
	evhttp_send_reply(request, HTTP_OK, NULL, NULL);
}
