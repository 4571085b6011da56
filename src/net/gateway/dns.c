#include "dns.h"

#include <ctype.h>
#include <string.h>

#define TTL_SECONDS 5

/* Returns the offset after the name, or 0. A question's name comes first, so it is never compressed. */
static size_t parse_name(const uint8_t *packet, size_t size, char name[HOST_SIZE])
{
	size_t at = NS_HFIXEDSZ, length = 0;
	bool plain = true;

	while (at < size && packet[at]) {
		size_t end = at + 1 + packet[at];

		if (packet[at] > NS_MAXLABEL || end > size || end - NS_HFIXEDSZ >= NS_MAXCDNAME)
			return 0;
		if (length)
			name[length++] = '.';
		for (at++; at < end; at++) {
			plain = plain && (isalnum(packet[at]) || packet[at] == '-' || packet[at] == '_');
			name[length++] = packet[at];
		}
	}
	name[plain ? length : 0] = '\0';
	return at < size ? at + 1 : 0;
}

bool dns_parse(const uint8_t *packet, size_t size, struct dns_query *query)
{
	HEADER header;

	if (size < NS_HFIXEDSZ)
		return false;
	memcpy(&header, packet, NS_HFIXEDSZ);
	size_t at = parse_name(packet, size, query->name);

	if (header.qr || header.opcode != ns_o_query || ntohs(header.qdcount) != 1 || !at ||
	    size - at < NS_QFIXEDSZ)
		return false;
	query->type = packet[at] << 8 | packet[at + 1];
	query->length = at + NS_QFIXEDSZ;
	memcpy(query->start, packet, query->length);
	return true;
}

size_t dns_reply(const struct dns_query *query, ns_rcode code, uint32_t address,
		 uint8_t reply[DNS_REPLY_LIMIT])
{
	bool answers = address && query->type == ns_t_a;
	uint8_t *at = reply + query->length;
	HEADER asked;

	memcpy(&asked, query->start, NS_HFIXEDSZ);
	const HEADER header = { .id = asked.id,
				.qr = 1,
				.rd = asked.rd,
				.ra = 1,
				.rcode = code,
				.qdcount = htons(1),
				.ancount = htons(answers) };

	memcpy(reply, query->start, query->length);
	memcpy(reply, &header, NS_HFIXEDSZ);
	if (answers) {
		NS_PUT16(NS_CMPRSFLGS << 8 | NS_HFIXEDSZ, at); /* the name is the question's */
		NS_PUT16(ns_t_a, at);
		NS_PUT16(ns_c_in, at);
		NS_PUT32(TTL_SECONDS, at);
		NS_PUT16(NS_INADDRSZ, at);
		NS_PUT32(address, at);
	}
	return at - reply;
}
