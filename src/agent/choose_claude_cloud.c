/* Claude Code on Bedrock or Vertex. The cloud's credentials stay with the broker, as a key does. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "box/notice.h"
#include "claude.h"
#include "cloud.h"

#define TOKEN "ANTHROPIC_AUTH_TOKEN"
#define BEARER "AWS_BEARER_TOKEN_BEDROCK"

struct cloud {
	const char *name, *on, *skips_auth, *url, *key;
	const char *passed; /* a user who passes this variable in has the box sign in by itself */
	const char *tool, *place; /* what gets its credentials, and where they lie */
	const char *choosing; /* the variables that say whose credentials go where */
	const char *needed; /* patterns for those that the agent needs, of which none is a secret */
};

#define MODELS "ANTHROPIC_MODEL ANTHROPIC_*_MODEL "

static const struct cloud bedrock = {
	"Bedrock",
	"CLAUDE_CODE_USE_BEDROCK",
	"CLAUDE_CODE_SKIP_BEDROCK_AUTH",
	"ANTHROPIC_BEDROCK_BASE_URL",
	BEARER,
	"AWS_ACCESS_KEY_ID",
	"aws",
	"~/.aws",
	"AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE",
	MODELS "AWS_REGION",
};

static const struct cloud vertex = {
	"Vertex",
	"CLAUDE_CODE_USE_VERTEX",
	"CLAUDE_CODE_SKIP_VERTEX_AUTH",
	"ANTHROPIC_VERTEX_BASE_URL",
	TOKEN,
	"GOOGLE_APPLICATION_CREDENTIALS",
	"gcloud",
	"~/.config/gcloud",
	"GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG",
	MODELS
	"CLOUD_ML_REGION VERTEX_REGION_* ANTHROPIC_VERTEX_PROJECT_ID GOOGLE_CLOUD_PROJECT GCLOUD_PROJECT",
};

static int check_sources(const struct choice *choice, const struct cloud *cloud, struct error *err)
{
	cleanup_strv struct strv names = { 0 };

	strv_split(&names, cloud->choosing, " ");
	strv_add(&names, cloud->on);
	strv_add(&names, cloud->url);
	strv_each (name, &names)
		if (claude_source(choice, *name) == PROJECT && claude_check_trust(choice, err) < 0)
			return -1;
	return 0;
}

/* A strict box has neither the host's variables nor the user's settings. */
static void carry_variables(struct choice *choice, const struct cloud *cloud)
{
	cleanup_strv struct strv patterns = { 0 }, names = { 0 };
	const char *name;
	json_t *value;

	strv_split(&patterns, cloud->needed, " ");
	strv_add(&patterns, cloud->on);
	strv_add(&patterns, cloud->skips_auth);
	for (char **entry = environ; *entry; entry++)
		strv_add_owned(&names, xstrndup(*entry, strcspn(*entry, "=")));
	json_object_foreach (settings_get(claude_layer(choice, USER), "env"), name, value)
		strv_add_unique(&names, name);
	strv_each (known, &names)
		strv_each (pattern, &patterns)
			if (fnmatch(*pattern, *known, 0) == 0 && claude_value(choice, *known))
				strv_addf(&choice->env, "%s=%s", *known, claude_value(choice, *known));
}

/* Sets *url, unless the user has one. */
static int locate_bedrock(struct choice *choice, struct net_route *route, char **url, struct error *err)
{
	route->region = cloud_aws_region(choice, claude_value);
	if (route->region[strspn(route->region, NET_REGION_LETTERS)])
		return error_set(err, "its AWS region is not the name of one");
	strv_addf(&choice->env, "AWS_REGION=%s", route->region);
	if (!*url)
		*url = xformat("https://bedrock-runtime.%s.amazonaws.com", route->region);
	return 0;
}

static bool find_credentials(const struct choice *choice, const struct cloud *cloud, struct net_route *route)
{
	const struct options *options = choice->request->options;
	const char *exporter = settings_text(claude_layer(choice, USER), "awsCredentialExport");
	bool brokers = options->net != NET_HOST && options->net != NET_OFF;

	route->kind = cloud == &bedrock ? ROUTE_BEDROCK : ROUTE_VERTEX;
	if (brokers && (cloud == &bedrock ? cloud_find_aws(choice, claude_value, exporter, route)
					  : cloud_find_google(choice, claude_value, route)))
		return true;
	if (!choice->request->runs || options->net == NET_OFF)
		return false;
	cleanup_free char *cause = brokers ? xformat("the host has no '%s' to get them with", cloud->tool)
					   : xstrdup("--net host has no broker");

	notice_warn("%s gets no credentials for %s from box: %s. '--show %s' puts your own in the box.",
		    choice->request->agent->name, cloud->name, cause, cloud->place);
	return false;
}

static int choose(struct choice *choice, const struct cloud *cloud, struct error *err)
{
	/* A company's own gateway takes a token in place of the cloud's credentials. */
	bool skips_auth = claude_is_on(choice, cloud->skips_auth);
	const char *variable = skips_auth ? TOKEN : cloud->key;
	const char *key = skips_auth || cloud == &bedrock ? claude_value(choice, variable) : NULL;
	cleanup_free char *url = xstrdup_or_null(claude_value(choice, cloud->url));
	cleanup_net_route struct net_route route = { 0 };

	carry_variables(choice, cloud);
	if (choice_is_passed(choice, cloud->passed))
		return 0;
	if (skips_auth && url && !key)
		strv_addf(&choice->env, "%s=%s", cloud->url, url);
	if (skips_auth && (!url || !key))
		return 0;
	if (check_sources(choice, cloud, err) < 0 ||
	    (cloud == &bedrock && locate_bedrock(choice, &route, &url, err) < 0))
		return -1;
	if (!key && !find_credentials(choice, cloud, &route))
		return 0;
	if (!choice_is_passed(choice, variable) &&
	    claude_check_unmanaged(choice, cloud->url, key ? variable : cloud->passed, err) < 0)
		return -1;
	/* With no URL of the user's, the broker goes to the host of the location that each request names. */
	struct access *access = choice_add(choice, variable, key, cloud->url, url ? url : "");

	if (key)
		return 0;
	access->provider = xstrdup(cloud->name);
	access->cloud = route;
	route = (struct net_route){ 0 };
	if (cloud == &vertex)
		strv_addf(&choice->env, "%s=1", cloud->skips_auth);
	return 0;
}

int claude_choose_cloud(struct choice *choice, struct error *err)
{
	const struct cloud *cloud = claude_is_on(choice, bedrock.on)  ? &bedrock
				    : claude_is_on(choice, vertex.on) ? &vertex
								      : NULL;

	if (cloud)
		return choose(choice, cloud, err) < 0 ? -1 : 1;
	return claude_is_on(choice, "CLAUDE_CODE_USE_FOUNDRY") ||
	       claude_is_on(choice, "CLAUDE_CODE_USE_MANTLE") ||
	       claude_is_on(choice, "CLAUDE_CODE_USE_ANTHROPIC_AWS");
}
