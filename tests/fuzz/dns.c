/* A query to the DNS stub. glibc's resolver must read the reply as an answer to the same question. */
#include "../../src/net/gateway/dns.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t reply[DNS_REPLY_LIMIT];
	struct dns_query query;
	ns_msg message;
	ns_rr record;

	if (!dns_parse(data, size, &query))
		return 0;
	REQUIRE(ns_initparse(reply, dns_reply(&query, ns_r_noerror, INADDR_LOOPBACK, reply), &message) == 0);
	REQUIRE(ns_parserr(&message, ns_s_qd, 0, &record) == 0 && ns_rr_type(record) == query.type);
	REQUIRE(!*query.name || str_equal(ns_rr_name(record), query.name));
	REQUIRE(ns_msg_count(message, ns_s_an) == (query.type == ns_t_a));
	return 0;
}
