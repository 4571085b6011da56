/*
 * The box's DNS server. A permitted name gets an address of its own in NAME_RANGE, by which a listener
 * knows the name again. No query is passed on, and a refused name is never looked up.
 */
#include <netdb.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "dns.h"
#include "state.h"

#define FIRST_ADDRESS 0x1c620100 /* 28.98.1.0 */
#define NAME_LIMIT 65536
#define WAITING_LIMIT 4096
#define QUERIES_PER_TURN 64
/* Room for a burst of lookups, as far as the system allows: a lost query costs its sender five seconds. */
#define RECEIVE_BUFFER (4 << 20)

struct stub {
	struct gateway *gateway;
	int fd;
	struct strv names; /* in the order of their addresses */
	json_t *indexes; /* name: its place in `names` */
	size_t waiting;
	struct target last_refused;
	time_t last_refused_at;
};

struct query {
	struct stub *stub;
	union endpoint client;
	struct dns_query dns;
	struct target target;
	struct resolver_wait wait;
};

const char *stub_name_of(const struct stub *stub, const struct address *address)
{
	uint32_t number;

	memcpy(&number, address_bytes(address), sizeof(number));
	uint32_t index = ntohl(number) - FIRST_ADDRESS;

	return address_is_v4(address) && index < stub->names.count ? stub->names.items[index] : NULL;
}

static void respond(const struct query *query, ns_rcode code, uint32_t address)
{
	uint8_t reply[DNS_REPLY_LIMIT];

	sendto(query->stub->fd, reply, dns_reply(&query->dns, code, address, reply), 0, &query->client.any,
	       sizeof(query->client.v4));
}

static void fail(const struct query *query, ns_rcode code, const char *reason)
{
	record_write(query->stub->gateway, record_new(VIA_DNS, &query->target, "failed", reason));
	respond(query, code, 0);
}

static void give_address(const struct query *query)
{
	struct stub *stub = query->stub;
	const char *name = query->target.host;

	if (!json_object_get(stub->indexes, name)) {
		if (stub->names.count == NAME_LIMIT) {
			fail(query, ns_r_servfail, "too many names");
			return;
		}
		json_object_set_new(stub->indexes, name, json_integer(stub->names.count));
		strv_add(&stub->names, name);
		record_write(stub->gateway, record_new(VIA_DNS, &query->target, "resolved", NULL));
	}
	respond(query, ns_r_noerror,
		FIRST_ADDRESS + json_integer_value(json_object_get(stub->indexes, name)));
}

static void on_addresses(void *context, const struct addresses *found, int error)
{
	cleanup_free struct query *query = context;

	(void)found;
	query->stub->waiting--;
	if (error)
		fail(query, error == EAI_NONAME || error == EAI_NODATA ? ns_r_nxdomain : ns_r_servfail,
		     gai_strerror(error));
	else
		give_address(query);
}

/* So that a mistyped name fails as it should. Addresses are judged only when a connection comes. */
static void check_existence(const struct query *query)
{
	struct query *kept = xcalloc(1, sizeof(*kept));

	*kept = *query;
	kept->wait = (struct resolver_wait){ .callback = on_addresses, .context = kept };
	if (query->stub->waiting++ < WAITING_LIMIT)
		resolver_find(query->stub->gateway->resolver, query->target.host, &kept->wait);
	else
		on_addresses(kept, NULL, EAI_AGAIN);
}

/* One lookup is several queries, which make one entry. */
static void refuse(const struct query *query, enum net_verdict verdict)
{
	struct stub *stub = query->stub;

	if (!str_equal(stub->last_refused.host, query->target.host) || stub->last_refused_at != time(NULL))
		record_write(stub->gateway, record_refusal(VIA_DNS, &query->target, verdict, NULL));
	stub->last_refused = query->target;
	stub->last_refused_at = time(NULL);
	respond(query, ns_r_nxdomain, 0);
}

static void answer_name(const struct query *query)
{
	enum net_verdict verdict = rules_judge_target(&query->stub->gateway->rules, &query->target);
	bool is_proxy = upstream_known(query->stub->gateway, &query->target);

	if (verdict != NET_VERDICT_ALLOWED && !is_proxy)
		refuse(query, verdict);
	else if (query->dns.type != ns_t_a)
		respond(query, ns_r_noerror, 0);
	else if (is_proxy || upstream_for(&query->target, false) || upstream_for(&query->target, true))
		give_address(query);
	else
		check_existence(query);
}

static bool is_own_name(const struct target *target)
{
	char hostname[HOST_SIZE] = "";

	gethostname(hostname, sizeof(hostname) - 1);
	return str_equal(target->host, "127.0.0.1") || strcasecmp(target->host, hostname) == 0;
}

static void answer(struct query *query)
{
	bool valid = target_parse(query->dns.name, &query->target);

	if (valid && is_own_name(&query->target))
		respond(query, ns_r_noerror, INADDR_LOOPBACK);
	else if (!valid || query->target.numeric || query->dns.type == ns_t_ptr)
		respond(query, ns_r_nxdomain, 0);
	else
		answer_name(query);
}

static void on_readable(int fd, short what, void *context)
{
	(void)what;
	for (int i = 0; i < QUERIES_PER_TURN; i++) {
		struct query query = { .stub = context };
		uint8_t packet[NS_PACKETSZ];
		ssize_t size = recvfrom(fd, packet, sizeof(packet), 0, &query.client.any,
					&(socklen_t){ sizeof(query.client) });

		if (size < 0)
			return;
		if (dns_parse(packet, size, &query.dns))
			answer(&query);
	}
}

struct stub *stub_new(struct gateway *gateway, int fd)
{
	struct stub *stub = xcalloc(1, sizeof(*stub));

	*stub = (struct stub){ .gateway = gateway, .fd = fd, .indexes = json_object() };
	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ RECEIVE_BUFFER }, sizeof(int));
	event_add(watch_new(gateway, fd, EV_READ | EV_PERSIST, on_readable, stub), NULL);
	return stub;
}
