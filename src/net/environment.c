/* How programs in a box find the gateway. */
#include <fcntl.h>
#include <string.h>

#include "box/fs.h"
#include "link.h"

/* Programs differ in which case they read. */
static const char *const proxy_variables[] = { "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY" };
static const char *const exception_variables[] = { "no_proxy", "NO_PROXY" };
static const char *const other_variables[] = { "all_proxy", "ALL_PROXY", "ftp_proxy", "FTP_PROXY" };

#define PROXY_URL "http://127.0.0.1:%d"
#define OWN_NAMES "localhost,.localhost,127.0.0.1,::1,0.0.0.0," BOX_ADDRESS_V4

const char *net_resolv_conf(const struct options *options)
{
	return options->net == NET_HOST ? NULL : "nameserver 127.0.0.1\n";
}

static bool leads_outside(const char *line)
{
	line += strspn(line, " \t");
	/* A list of blocked advertisers can have 100,000 of these. */
	if (str_starts(line, "0.0.0.0") || str_starts(line, "127."))
		return false;
	cleanup_free char *first = xstrndup(line, strcspn(line, " \t\n"));
	struct address address;

	return address_parse(first, &address) &&
	       (address_scope(&address) == SCOPE_PUBLIC || address_scope(&address) == SCOPE_PRIVATE);
}

/* A name found there would reach the gateway as a bare number, and its rule would not apply. */
char *net_hosts_file(const struct options *options)
{
	cleanup_buf struct buf hosts = { 0 }, kept = { 0 };
	struct error ignored;

	if (options->net == NET_HOST || fs_read_file(AT_FDCWD, "/etc/hosts", &hosts, &ignored) < 0)
		return NULL;
	for (const char *line = buf_text(&hosts), *end; *line; line = end) {
		end = strchrnul(line, '\n');
		end += *end == '\n';
		if (!leads_outside(line))
			buf_add(&kept, line, end - line);
	}
	return kept.length == hosts.length ? NULL : buf_take(&kept);
}

bool net_is_gateway_proxy(const char *url)
{
	cleanup_free char *ours = xformat(PROXY_URL, PORT_PROXY);

	return str_equal(url, ours);
}

/* The host's own proxy is out of the box's reach, and its URL may hold a password. */
void net_environment(const struct net_config *config, struct strv *env)
{
	bool off = config->options->net == NET_OFF;

	if (config->options->net == NET_HOST)
		return;
	array_each (name, proxy_variables, COUNT(proxy_variables))
		strv_add_owned(env, off ? xstrdup(*name) : xformat("%s=" PROXY_URL, *name, PORT_PROXY));
	array_each (name, exception_variables, COUNT(exception_variables))
		strv_add_owned(env, off ? xstrdup(*name) : xformat("%s=" OWN_NAMES, *name));
	array_each (name, other_variables, COUNT(other_variables))
		strv_add(env, *name);
}
