/* Talking to a live box's gateway. Keys travel only this way and in memory, never through a file. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "link.h"

#define CONTROL_NAME "gateway"
#define REPLY_TIMEOUT_MS 30000
#define END_TIMEOUT_MS 5000

int control_listen(const char *run_dir, struct error *err)
{
	cleanup_close int dir = open(run_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int fd = channel_listen(dir, CONTROL_NAME);

	return fd < 0 ? error_sys(err, "cannot make the gateway's socket in %s", run_dir) : fd;
}

int control_connect(const char *run_dir)
{
	cleanup_close int dir = open(run_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return channel_connect(dir, CONTROL_NAME);
}

int control_send(int channel, json_t *message)
{
	cleanup_free char *text = json_dumps(message, JSON_COMPACT);

	json_decref(message);
	return !text || TEMP_FAILURE_RETRY(send(channel, text, strlen(text), MSG_NOSIGNAL)) < 0 ? -1 : 0;
}

json_t *control_receive(int channel)
{
	if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, REPLY_TIMEOUT_MS)) <= 0) {
		errno = ETIMEDOUT;
		return NULL;
	}
	ssize_t size = recv(channel, NULL, 0, MSG_PEEK | MSG_TRUNC);

	if (size <= 0) {
		errno = ECONNRESET;
		return NULL;
	}
	cleanup_free char *text = xcalloc(size, 1);
	json_t *message = recv(channel, text, size, 0) == size ? json_loadb(text, size, 0, NULL) : NULL;

	errno = EPROTO;
	return message;
}

int control_check_reply(const json_t *reply, struct error *err)
{
	const char *message = json_string_value(json_object_get(reply, "error"));
	const char *hint = json_string_value(json_object_get(reply, "hint"));

	if (!message)
		return 0;
	error_set(err, "%s", message);
	return error_hint(err, "%s", hint ? hint : "");
}

void control_read_list(const json_t *array, struct strv *list)
{
	const json_t *item;
	size_t i;

	json_array_foreach (array, i, item)
		if (json_is_string(item))
			strv_add(list, json_string_value(item));
}

void net_route_free(struct net_route *route)
{
	free(route->name);
	free(route->upstream);
	free(route->key);
	free(route->command);
	free(route->region);
	free(route->record);
}

/* What one command brings along. */
static json_t *describe_agent(const struct net_config *config)
{
	json_t *routes = json_object();

	array_each (route, config->routes, config->route_count)
		json_object_set_new(routes, route->name,
				    json_pack("{s:o,s:o,s:i,s:o,s:o,s:o}", "upstream",
					      json_text(route->upstream), "key", json_text(route->key),
					      "kind", (int)route->kind, "command", json_text(route->command),
					      "region", json_text(route->region), "record",
					      json_text(route->record)));
	return json_pack("{s:o,s:o}", "hosts", json_texts(&config->hosts), "routes", routes);
}

json_t *control_request(const struct net_config *config)
{
	const struct options *options = config->options;
	json_t *request = describe_agent(config);

	json_object_set_new(request, "settings",
			    json_pack("{s:i,s:o,s:o,s:o,s:o}", "mode", (int)options->net, "allow",
				      json_texts(&options->allow), "deny", json_texts(&options->deny),
				      "publish", json_texts(&options->publish), "host-port",
				      json_texts(&options->host_port)));
	return request;
}

/* Where no gateway is, or it ends meanwhile, *reply stays NULL: such a box has no network to restrict. */
static int ask(const char *run_dir, json_t *request, json_t **reply, struct error *err)
{
	cleanup_close int channel = control_connect(run_dir);

	if (channel < 0)
		json_decref(request);
	else if (control_send(channel, request) == 0)
		*reply = control_receive(channel);
	if (*reply)
		return control_check_reply(*reply, err);
	if (errno == ENOENT || errno == ECONNREFUSED || errno == ECONNRESET || errno == EPIPE)
		return 0;
	error_sys(err, "cannot reach the box's gateway");
	return error_hint(err, "Stop the box with 'box stop', and run it again.");
}

int net_update(const struct net_config *config, struct error *err)
{
	cleanup_json json_t *reply = NULL;

	return ask(config->run_dir, control_request(config), &reply, err);
}

int net_join(const struct net_config *config, struct error *err)
{
	cleanup_json json_t *reply = NULL;

	if (!config->route_count && !config->hosts.count)
		return 0;
	return ask(config->run_dir, describe_agent(config), &reply, err);
}

char *net_broker_url(const struct net_config *config, const char *name)
{
	struct error err;

	if (config->options->net == NET_OFF || config->options->net == NET_HOST)
		return NULL;
	/* A failure still gives the URL: a broker that refuses is better than the key in the box. */
	net_join(config, &err);
	return xformat("http://127.0.0.1:%d/%s", PORT_BROKER, name);
}

bool net_has_gateway(const char *run_dir)
{
	cleanup_close int channel = control_connect(run_dir);

	return channel >= 0;
}

void net_await_end(const char *run_dir)
{
	cleanup_close int channel = control_connect(run_dir);

	if (channel >= 0)
		poll(&(struct pollfd){ channel, POLLIN, 0 }, 1, END_TIMEOUT_MS);
}

void net_published(const char *run_dir, struct strv *ports)
{
	cleanup_json json_t *reply = NULL;
	struct error err;

	ask(run_dir, json_object(), &reply, &err);
	control_read_list(json_object_get(reply, "published"), ports);
}
