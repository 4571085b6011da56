#include "address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "box/text.h"

#define V4_OFFSET 12

static const struct address v4_mapped = { { [10] = 0xff, [11] = 0xff } };

/* The first row that matches wins, and an address that matches none is reserved. */
static const struct range {
	const char *range;
	enum scope scope;
} ranges[] = {
	{ "0.0.0.0/8", SCOPE_HOST },
	{ "127.0.0.0/8", SCOPE_HOST },
	{ "169.254.0.0/16", SCOPE_RESERVED },
	{ "100.100.100.200/32", SCOPE_RESERVED }, /* Alibaba's metadata */
	{ "168.63.129.16/32", SCOPE_RESERVED }, /* Azure's host agent */
	{ "192.0.0.0/24", SCOPE_RESERVED },
	{ "224.0.0.0/3", SCOPE_RESERVED },
	{ "10.0.0.0/8", SCOPE_PRIVATE },
	{ "100.64.0.0/10", SCOPE_PRIVATE },
	{ "172.16.0.0/12", SCOPE_PRIVATE },
	{ "192.168.0.0/16", SCOPE_PRIVATE },
	{ "198.18.0.0/15", SCOPE_PRIVATE },
	{ NAME_RANGE, SCOPE_PRIVATE },
	{ "0.0.0.0/0", SCOPE_PUBLIC },
	{ "::/127", SCOPE_HOST },
	{ "fd00:ec2::/32", SCOPE_RESERVED }, /* Amazon's metadata */
	{ "fd20:ce::/32", SCOPE_RESERVED }, /* Google's */
	{ "2001::/32", SCOPE_RESERVED }, /* Teredo */
	{ "fc00::/7", SCOPE_PRIVATE },
	{ "2000::/3", SCOPE_PUBLIC },
};

/* IPv6 ranges that a router turns into the IPv4 address inside them: NAT64 and 6to4. */
static const struct wrapper {
	const char *range;
	size_t offset;
} wrappers[] = { { "64:ff9b::/96", 12 }, { "2002::/16", 2 } };

static struct address from_v4(const void *bytes)
{
	struct address address = v4_mapped;

	memcpy(address.bytes + V4_OFFSET, bytes, 4);
	return address;
}

bool address_parse(const char *text, struct address *address)
{
	struct in_addr v4;

	if (inet_pton(AF_INET6, text, address->bytes) == 1)
		return true;
	/* inet_aton ignores all that follows a space. */
	if (text[strspn(text, "0123456789abcdefABCDEFxX.")] || !inet_aton(text, &v4))
		return false;
	*address = from_v4(&v4);
	return true;
}

struct address address_of(const char *text)
{
	struct address address;

	if (!address_parse(text, &address))
		abort();
	return address;
}

void address_format(const struct address *address, char text[INET6_ADDRSTRLEN])
{
	inet_ntop(address_family(address), address_bytes(address), text, INET6_ADDRSTRLEN);
}

bool address_is_v4(const struct address *address)
{
	return memcmp(address->bytes, v4_mapped.bytes, V4_OFFSET) == 0;
}

bool address_is_loopback(const struct address *address)
{
	return address_in_range(address, "127.0.0.0/8") || address_in_range(address, "::1/128");
}

bool address_in_range(const struct address *address, const char *range)
{
	size_t length = strcspn(range, "/");
	cleanup_free char *text = xstrndup(range, length);
	struct address first;
	long long bits;

	if (!range[length] || !address_parse(text, &first) ||
	    address_is_v4(&first) != address_is_v4(address) ||
	    !str_to_number(range + length + 1, 0, 8 * address_size(&first), &bits))
		return false;
	const uint8_t *ours = address_bytes(address), *theirs = address_bytes(&first);
	size_t whole = bits / 8;

	return memcmp(ours, theirs, whole) == 0 &&
	       (bits % 8 == 0 || (ours[whole] ^ theirs[whole]) >> (8 - bits % 8) == 0);
}

enum scope address_scope(const struct address *address)
{
	struct address inner = *address;

	array_each (wrapper, wrappers, COUNT(wrappers))
		if (address_in_range(address, wrapper->range))
			inner = from_v4(address->bytes + wrapper->offset);
	array_each (row, ranges, COUNT(ranges))
		if (address_in_range(&inner, row->range))
			return row->scope;
	return SCOPE_RESERVED;
}

const uint8_t *address_bytes(const struct address *address)
{
	return address->bytes + (address_is_v4(address) ? V4_OFFSET : 0);
}

size_t address_size(const struct address *address)
{
	return address_is_v4(address) ? 4 : 16;
}

int address_family(const struct address *address)
{
	return address_is_v4(address) ? AF_INET : AF_INET6;
}

socklen_t address_to_endpoint(const struct address *address, uint16_t port, union endpoint *endpoint)
{
	if (address_is_v4(address)) {
		endpoint->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
		memcpy(&endpoint->v4.sin_addr, address_bytes(address), 4);
		return sizeof(endpoint->v4);
	}
	endpoint->v6 = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = htons(port) };
	memcpy(&endpoint->v6.sin6_addr, address->bytes, 16);
	return sizeof(endpoint->v6);
}

uint16_t address_from_endpoint(const union endpoint *endpoint, struct address *address)
{
	if (endpoint->any.sa_family == AF_INET) {
		*address = from_v4(&endpoint->v4.sin_addr);
		return ntohs(endpoint->v4.sin_port);
	}
	memcpy(address->bytes, &endpoint->v6.sin6_addr, 16);
	return ntohs(endpoint->v6.sin6_port);
}
