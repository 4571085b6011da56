/* How programs in a box find the gateway. */
#include "link.h"

/* Programs differ in which case they read. */
static const char *const proxy_variables[] = { "http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY" };
static const char *const exception_variables[] = { "no_proxy", "NO_PROXY" };
static const char *const other_variables[] = { "all_proxy", "ALL_PROXY", "ftp_proxy", "FTP_PROXY" };

#define OWN_NAMES "localhost,.localhost,127.0.0.1,::1,0.0.0.0," BOX_ADDRESS_V4

const char *net_resolv_conf(const struct options *options)
{
	return options->net == NET_HOST ? NULL : "nameserver 127.0.0.1\n";
}

/* The host's own proxy is out of the box's reach, and its URL may hold a password. */
void net_environment(const struct net_config *config, struct strv *env)
{
	bool off = config->options->net == NET_OFF;

	if (config->options->net == NET_HOST)
		return;
	array_each (name, proxy_variables, COUNT(proxy_variables))
		strv_add_owned(env,
			       off ? xstrdup(*name) : xformat("%s=http://127.0.0.1:%d", *name, PORT_PROXY));
	array_each (name, exception_variables, COUNT(exception_variables))
		strv_add_owned(env, off ? xstrdup(*name) : xformat("%s=" OWN_NAMES, *name));
	array_each (name, other_variables, COUNT(other_variables))
		strv_add(env, *name);
}
