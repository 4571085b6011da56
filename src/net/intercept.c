/*
 * One listener for every port. In the box's own namespace, this is nftables'
 *
 *     ip daddr != 127.0.0.0/8 ip daddr != 198.18.0.1 meta l4proto tcp tproxy to 127.0.0.1:802
 *
 * and the same for IPv6. It rewrites nothing and tracks nothing: getsockname gives the destination.
 * It is a convenience and no barrier, since the namespace has no way out with or without it.
 */
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <string.h>

#include <linux/netfilter.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>

#include "link.h"
#include "netlink.h"

#define TABLE "box"
#define CHAIN "gateway"

struct family {
	uint8_t protocol;
	uint32_t destination_offset;
	const char *loopback, *own;
	size_t loopback_prefix; /* in bytes */
};

static const struct family v4 = { NFPROTO_IPV4, offsetof(struct ip, ip_dst), "127.0.0.1", BOX_ADDRESS_V4, 1 };
static const struct family v6 = { NFPROTO_IPV6, offsetof(struct ip6_hdr, ip6_dst), "::1", BOX_ADDRESS_V6,
				  16 };

/* An instruction of nftables' virtual machine: numbered operands, and at most one constant. */
struct instruction {
	const char *name;
	struct operand {
		uint16_t type;
		uint32_t value;
	} operands[4];
	uint16_t constant_type;
	const void *constant;
	size_t constant_size;
};

static void put_number(struct netlink *batch, uint16_t type, uint32_t value)
{
	netlink_put(batch, type, &(uint32_t){ htonl(value) }, sizeof(uint32_t));
}

static void put_text(struct netlink *batch, uint16_t type, const char *text)
{
	netlink_put(batch, type, text, strlen(text) + 1);
}

static void put_instruction(struct netlink *batch, const struct instruction *instruction)
{
	size_t element = netlink_open_nest(batch, NFTA_LIST_ELEM);

	put_text(batch, NFTA_EXPR_NAME, instruction->name);
	size_t data = netlink_open_nest(batch, NFTA_EXPR_DATA);

	array_each (operand, instruction->operands, COUNT(instruction->operands))
		if (operand->type)
			put_number(batch, operand->type, operand->value);
	if (instruction->constant) {
		size_t constant = netlink_open_nest(batch, instruction->constant_type);

		netlink_put(batch, NFTA_DATA_VALUE, instruction->constant, instruction->constant_size);
		netlink_close_nest(batch, constant);
	}
	netlink_close_nest(batch, data);
	netlink_close_nest(batch, element);
}

static struct instruction require(enum nft_cmp_ops relation, const void *value, size_t size)
{
	return (struct instruction){
		"cmp", { { NFTA_CMP_SREG, NFT_REG_1 }, { NFTA_CMP_OP, relation } }, NFTA_CMP_DATA, value, size
	};
}

static struct instruction load(enum nft_registers into, const void *value, size_t size)
{
	return (struct instruction){
		"immediate", { { NFTA_IMMEDIATE_DREG, into } }, NFTA_IMMEDIATE_DATA, value, size
	};
}

static void begin(struct netlink *batch, const struct family *family, enum nf_tables_msg_types type)
{
	struct nfgenmsg header = { .nfgen_family = family->protocol };

	netlink_begin(batch, NFNL_SUBSYS_NFTABLES << 8 | type, NLM_F_CREATE, &header, sizeof(header));
}

static void put_rule(struct netlink *batch, const struct family *family)
{
	struct address loopback = address_of(family->loopback), own = address_of(family->own);
	size_t size = address_size(&own);
	uint8_t tcp = IPPROTO_TCP;
	uint16_t port = htons(PORT_INTERCEPT);
	const struct instruction program[] = {
		{ .name = "payload",
		  .operands = { { NFTA_PAYLOAD_DREG, NFT_REG_1 },
				{ NFTA_PAYLOAD_BASE, NFT_PAYLOAD_NETWORK_HEADER },
				{ NFTA_PAYLOAD_OFFSET, family->destination_offset },
				{ NFTA_PAYLOAD_LEN, size } } },
		require(NFT_CMP_NEQ, address_bytes(&loopback), family->loopback_prefix),
		require(NFT_CMP_NEQ, address_bytes(&own), size),
		{ .name = "meta",
		  .operands = { { NFTA_META_DREG, NFT_REG_1 }, { NFTA_META_KEY, NFT_META_L4PROTO } } },
		require(NFT_CMP_EQ, &tcp, sizeof(tcp)),
		load(NFT_REG_1, address_bytes(&loopback), size),
		load(NFT_REG_2, &port, sizeof(port)),
		{ .name = "tproxy",
		  .operands = { { NFTA_TPROXY_FAMILY, family->protocol },
				{ NFTA_TPROXY_REG_ADDR, NFT_REG_1 },
				{ NFTA_TPROXY_REG_PORT, NFT_REG_2 } } },
	};

	begin(batch, family, NFT_MSG_NEWRULE);
	put_text(batch, NFTA_RULE_TABLE, TABLE);
	put_text(batch, NFTA_RULE_CHAIN, CHAIN);
	size_t list = netlink_open_nest(batch, NFTA_RULE_EXPRESSIONS);

	array_each (instruction, program, COUNT(program))
		put_instruction(batch, instruction);
	netlink_close_nest(batch, list);
}

static void put_table(struct netlink *batch, const struct family *family)
{
	begin(batch, family, NFT_MSG_NEWTABLE);
	put_text(batch, NFTA_TABLE_NAME, TABLE);
	begin(batch, family, NFT_MSG_NEWCHAIN);
	put_text(batch, NFTA_CHAIN_TABLE, TABLE);
	put_text(batch, NFTA_CHAIN_NAME, CHAIN);
	size_t hook = netlink_open_nest(batch, NFTA_CHAIN_HOOK);

	put_number(batch, NFTA_HOOK_HOOKNUM, NF_INET_PRE_ROUTING);
	put_number(batch, NFTA_HOOK_PRIORITY, 0);
	netlink_close_nest(batch, hook);
	put_rule(batch, family);
}

int intercept_all(bool with_v6)
{
	cleanup_close int fd = netlink_open(NETLINK_NETFILTER);
	struct nfgenmsg bracket = { .res_id = htons(NFNL_SUBSYS_NFTABLES) };
	struct netlink batch = { 0 };

	if (fd < 0)
		return -1;
	netlink_begin(&batch, NFNL_MSG_BATCH_BEGIN, 0, &bracket, sizeof(bracket));
	put_table(&batch, &v4);
	if (with_v6)
		put_table(&batch, &v6);
	netlink_begin(&batch, NFNL_MSG_BATCH_END, 0, &bracket, sizeof(bracket));
	return netlink_call(fd, &batch);
}
