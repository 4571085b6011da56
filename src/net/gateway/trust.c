/* Whom the gateway trusts when it speaks TLS itself: every authority that the user's variables name. */
#include <stdlib.h>
#include <string.h>

#include "box/fs.h"
#include "box/secret.h"
#include "transfer.h"

static bool add_named(const char *variable, struct buf *bundle)
{
	const char *value = getenv(variable), *dir = getenv("PWD");

	if (!value || !*value)
		return false;
	cleanup_free char *path = path_from(dir ? dir : "/", value);

	secret_read_certificates(path, bundle);
	return true;
}

/* A path for libcurl, which keeps what it has parsed only if that came from a file. NULL for its own. */
static char *make_bundle(void)
{
	const char *usual = curl_version_info(CURLVERSION_NOW)->cainfo;
	cleanup_buf struct buf bundle = { 0 };
	bool any = false, replaces = false;

	for (const char *const *name = net_trust_variables; *name; name++) {
		bool is_set = add_named(*name, &bundle);

		any |= is_set;
		replaces |=
			is_set && (str_equal(*name, "SSL_CERT_FILE") || str_equal(*name, "CURL_CA_BUNDLE"));
	}
	if (any && !replaces && usual)
		secret_read_certificates(usual, &bundle);
	return any ? xformat("/proc/self/fd/%d", fs_memory_file(buf_text(&bundle), bundle.length)) : NULL;
}

void trust_apply(CURL *curl)
{
	static char *bundle;
	static bool is_made;
	const char *dir = getenv("SSL_CERT_DIR");

	if (!is_made)
		bundle = make_bundle();
	is_made = true;
	if (bundle)
		curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
	if (dir && *dir)
		curl_easy_setopt(curl, CURLOPT_CAPATH, dir);
}
