/*
 * The little of DNS that the stub needs: one question in, at most one address out. libevent has a DNS server,
 * but in 2.1.12 a malformed query crashes it.
 */
#pragma once

#include <arpa/nameser.h>

#include "../rules.h"

#define DNS_QUESTION_LIMIT (NS_MAXCDNAME + NS_QFIXEDSZ)
#define DNS_REPLY_LIMIT NS_PACKETSZ

struct dns_query {
	uint8_t start[NS_HFIXEDSZ + DNS_QUESTION_LIMIT]; /* the header and the question, as they came */
	size_t length;
	char name[HOST_SIZE]; /* empty if it has a byte that no host name has */
	uint16_t type;
};

/* False for anything but a query with one question, which gets no reply. */
bool dns_parse(const uint8_t *packet, size_t size, struct dns_query *query);
/* Returns the length. `address`, in host order, is given only if it is not 0 and the question is for one. */
size_t dns_reply(const struct dns_query *query, ns_rcode code, uint32_t address,
		 uint8_t reply[DNS_REPLY_LIMIT]);
