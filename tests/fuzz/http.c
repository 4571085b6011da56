/* A request to the proxy or the broker: its head, the head that is passed on, and its body. */
#include "../../src/net/gateway/http.h"
#include "fuzz.h"

/* The server must get exactly one request, with the body that the gateway expects. */
static void check_rewriting(const struct http_request *request)
{
	CLEANUP(http_request_free) struct http_request again = { 0 };
	cleanup_buf struct buf head = { 0 };
	struct target target;
	const char *path = http_split_url(request->uri, &target);

	/* The gateway's own headers could take it past the parser's limit on their number. */
	if (!path || request->header_count > 200)
		return;
	http_write_head(request, &target, path, &head);
	REQUIRE(http_head_length(head.data, head.length, 0) == (ssize_t)head.length);
	REQUIRE(http_parse(head.data, head.length, &again));
	REQUIRE(again.body.state == request->body.state && again.body.left == request->body.left);
	REQUIRE(*again.uri == '/');
}

/* Decoding byte by byte must give what decoding all at once does. */
static void check_body(struct http_body whole, const char *data, size_t size)
{
	cleanup_buf struct buf at_once = { 0 }, stepwise = { 0 };
	struct http_body single = whole;
	ssize_t count = 0;

	buf_add(&at_once, data, size);
	ssize_t total = http_body_decode(&whole, at_once.data, size);

	for (size_t i = 0; i < size && count >= 0; i++) {
		char byte = data[i];

		count = http_body_decode(&single, &byte, 1);
		buf_add(&stepwise, &byte, count > 0);
	}
	REQUIRE((total < 0) == (count < 0));
	REQUIRE(total < 0 || (whole.state == single.state && (size_t)total == stepwise.length &&
			      memcmp(at_once.data, buf_text(&stepwise), total) == 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CLEANUP(http_request_free) struct http_request request = { 0 };
	const char *text = (const char *)data;
	ssize_t length = http_head_length(text, size, 0), first_half = http_head_length(text, size / 2, 0);

	REQUIRE(length == (first_half ? first_half : http_head_length(text, size, size / 2)));
	if (length <= 0 || !http_parse(text, length, &request))
		return 0;
	check_rewriting(&request);
	check_body(request.body, text + length, size - length);
	return 0;
}
