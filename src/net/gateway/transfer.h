/* libcurl's transfers on the gateway's event loop. */
#pragma once

#include <curl/curl.h>

#include "state.h"

struct transfer {
	CURL *curl;
	struct gateway *gateway;
	/* `failure` is NULL if all went well. It may free the transfer. */
	void (*done)(void *context, const char *failure);
	void *context;
	struct curl_slist *detour, *headers;
};

/* Makes transfer->curl, with certificates verified and no redirect followed. `proxy` may be NULL. */
void transfer_prepare(struct transfer *transfer, const char *url, const char *proxy);
/* Has it use the connected socket at `fd`, whose address has been judged, and no other. */
void transfer_use_socket(struct transfer *transfer, int *fd);
void transfer_add_header(struct transfer *transfer, const char *line);
/* Adds one of the client's, unless it is for one hop only. */
void transfer_pass_header(struct transfer *transfer, const char *name, const char *value);
void transfer_start(struct transfer *transfer);
void transfer_free(struct transfer *transfer);
/* Has libcurl trust the certificates that the user's variables name. */
void trust_apply(CURL *curl);
