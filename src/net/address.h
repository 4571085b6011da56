/* IP addresses, and how far from the host each one leads. */
#pragma once

#include <netinet/in.h>

#include "box/mem.h"

/*
 * The addresses that stand for names in a box. Tools that guard against requests to the local network, as
 * Gemini's web fetch does, refuse every range that is set aside. This one is assigned, but serves nobody.
 */
#define NAME_RANGE "28.98.0.0/15"

/* An IPv4 address is always held as IPv4-mapped IPv6, so that each address has one form. */
struct address {
	uint8_t bytes[16];
};

union endpoint {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

enum scope {
	SCOPE_PUBLIC,
	SCOPE_PRIVATE,
	SCOPE_RESERVED, /* link-local, multicast, the clouds' metadata services */
	SCOPE_HOST,
};

/* Takes all that a resolver would: 127.1, 0x7f000001 and 2130706433 too. */
bool address_parse(const char *text, struct address *address);
/* Of a literal in the source. */
struct address address_of(const char *text);
void address_format(const struct address *address, char text[INET6_ADDRSTRLEN]);
bool address_is_v4(const struct address *address);
bool address_is_loopback(const struct address *address);
/* Whether it is in a range such as "10.0.0.0/8". False if `range` is not one. */
bool address_in_range(const struct address *address, const char *range);
/* By its range alone: only the kernel knows which other addresses are the host's. */
enum scope address_scope(const struct address *address);

/* The address as its own family has it: 4 or 16 bytes. */
const uint8_t *address_bytes(const struct address *address);
size_t address_size(const struct address *address);
int address_family(const struct address *address);
/* Returns the length for bind or connect. */
socklen_t address_to_endpoint(const struct address *address, uint16_t port, union endpoint *endpoint);
/* Returns the port. */
uint16_t address_from_endpoint(const union endpoint *endpoint, struct address *address);
