/*
 * The box's DNS server. A permitted name gets an address of its own in 198.18.0.0/15, by which a listener
 * knows the name again. No query is passed on, and a refused name is never looked up.
 */
#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "state.h"

#define FIRST_ADDRESS 0xc6120100 /* 198.18.1.0 */
#define NAME_LIMIT 65536
#define QUERY_LIMIT 4096
#define TTL_SECONDS 5

struct stub {
	struct gateway *gateway;
	struct strv names; /* in the order of their addresses */
	json_t *indexes; /* name: its place in `names` */
	size_t query_count;
	struct target last_refused;
	time_t last_refused_at;
};

struct query {
	struct stub *stub;
	struct evdns_server_request *request;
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

static void respond(struct evdns_server_request *request, int code)
{
	/* Without this flag, glibc takes an empty answer for a referral. */
	evdns_server_request_set_flags(request, EVDNS_FLAGS_AA);
	if (evdns_server_request_respond(request, code) < 0)
		evdns_server_request_drop(request);
}

static void respond_with(struct evdns_server_request *request, uint32_t address)
{
	const struct evdns_server_question *question = request->questions[0];

	if (question->type == EVDNS_TYPE_A)
		evdns_server_request_add_a_reply(request, question->name, 1, &(uint32_t){ htonl(address) },
						 TTL_SECONDS);
	respond(request, DNS_ERR_NONE);
}

static void give_address(struct stub *stub, struct evdns_server_request *request, const struct target *target)
{
	if (!json_object_get(stub->indexes, target->host)) {
		if (stub->names.count == NAME_LIMIT) {
			record_write(stub->gateway, record_new(VIA_DNS, target, "failed", "too many names"));
			respond(request, DNS_ERR_SERVERFAILED);
			return;
		}
		json_object_set_new(stub->indexes, target->host, json_integer(stub->names.count));
		strv_add(&stub->names, target->host);
		record_write(stub->gateway, record_new(VIA_DNS, target, "resolved", NULL));
	}
	respond_with(request,
		     FIRST_ADDRESS + json_integer_value(json_object_get(stub->indexes, target->host)));
}

static void on_addresses(void *context, const struct addresses *found, int error)
{
	cleanup_free struct query *query = context;

	(void)found;
	query->stub->query_count--;
	if (!error) {
		give_address(query->stub, query->request, &query->target);
		return;
	}
	record_write(query->stub->gateway,
		     record_new(VIA_DNS, &query->target, "failed", gai_strerror(error)));
	respond(query->request,
		error == EAI_NONAME || error == EAI_NODATA ? DNS_ERR_NOTEXIST : DNS_ERR_SERVERFAILED);
}

/* The addresses are judged only when a connection comes; this is so that a mistyped name fails as it should.
 */
static void check_existence(struct stub *stub, struct evdns_server_request *request,
			    const struct target *target)
{
	struct query *query = xcalloc(1, sizeof(*query));

	*query = (struct query){ stub, request, *target, { .callback = on_addresses, .context = query } };
	if (stub->query_count++ < QUERY_LIMIT)
		resolver_find(stub->gateway->resolver, target->host, &query->wait);
	else
		on_addresses(query, NULL, EAI_AGAIN);
}

/* One lookup is several queries, which make one entry. */
static void refuse(struct stub *stub, struct evdns_server_request *request, const struct target *target,
		   enum verdict verdict)
{
	if (!str_equal(stub->last_refused.host, target->host) || stub->last_refused_at != time(NULL))
		record_write(stub->gateway, record_refusal(VIA_DNS, target, verdict, NULL));
	stub->last_refused = *target;
	stub->last_refused_at = time(NULL);
	respond(request, DNS_ERR_NOTEXIST);
}

static void answer_name(struct stub *stub, struct evdns_server_request *request, const struct target *target)
{
	enum verdict verdict = rules_judge_target(&stub->gateway->rules, target);

	if (verdict != VERDICT_ALLOWED)
		refuse(stub, request, target, verdict);
	else if (request->questions[0]->type != EVDNS_TYPE_A)
		respond(request, DNS_ERR_NONE);
	else if (upstream_for(target, false) || upstream_for(target, true))
		give_address(stub, request, target);
	else
		check_existence(stub, request, target);
}

static void on_query(struct evdns_server_request *request, void *context)
{
	const struct evdns_server_question *question =
		request->nquestions == 1 ? request->questions[0] : NULL;
	struct target target;
	bool valid = question && !strchr(question->name, ':') && target_parse(question->name, &target);

	if (!question)
		respond(request, DNS_ERR_FORMAT);
	else if (valid && (str_equal(target.host, "127.0.0.1") || str_ends(target.host, ".localhost")))
		respond_with(request, INADDR_LOOPBACK);
	else if (!valid || target.numeric || question->type == EVDNS_TYPE_PTR)
		respond(request, DNS_ERR_NOTEXIST);
	else
		answer_name(context, request, &target);
}

struct stub *stub_new(struct gateway *gateway, int fd)
{
	struct stub *stub = xcalloc(1, sizeof(*stub));

	stub->gateway = gateway;
	stub->indexes = json_object();
	if (!evdns_add_server_port_with_base(gateway->base, fd, 0, on_query, stub))
		abort();
	return stub;
}
