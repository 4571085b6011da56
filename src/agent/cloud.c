#include "cloud.h"

#include <ini.h>
#include <string.h>

#include "box/fs.h"
#include "box/proc.h"

#define USUAL_AWS_REGION "us-east-1"

struct profile {
	const char *section;
	json_t *values;
};

static int keep_value(void *context, const char *section, const char *name, const char *value)
{
	const struct profile *profile = context;

	if (str_equal(section, profile->section))
		json_object_set_new(profile->values, name, json_text(value));
	return 1;
}

static void read_section(const char *written, const char *section, json_t *values)
{
	cleanup_free char *path = fs_absolute(written, &(struct error){ 0 });

	if (path)
		ini_parse(path, keep_value, &(struct profile){ section, values });
}

static json_t *read_profile(const struct choice *choice, cloud_lookup *lookup)
{
	const char *name = lookup(choice, "AWS_PROFILE"), *config = lookup(choice, "AWS_CONFIG_FILE"),
		   *credentials = lookup(choice, "AWS_SHARED_CREDENTIALS_FILE");
	cleanup_free char *section = xformat("profile %s", name ? name : "default");
	json_t *values = json_object();

	read_section(config ? config : "~/.aws/config", section, values);
	if (!name || str_equal(name, "default"))
		read_section(config ? config : "~/.aws/config", "default", values);
	read_section(credentials ? credentials : "~/.aws/credentials", name ? name : "default", values);
	return values;
}

char *cloud_aws_region(const struct choice *choice, cloud_lookup *lookup)
{
	cleanup_json json_t *profile = read_profile(choice, lookup);
	const char *const regions[] = { lookup(choice, "AWS_REGION"), lookup(choice, "AWS_DEFAULT_REGION"),
					settings_text(profile, "region") };

	array_each (region, regions, COUNT(regions))
		if (*region)
			return xstrdup(*region);
	return xstrdup(USUAL_AWS_REGION);
}

/* The gateway runs it, and has the environment of whichever command started the box. */
static char *command_with(const struct choice *choice, cloud_lookup *lookup, const char *variables,
			  const char *command)
{
	cleanup_strv struct strv names = { 0 };
	cleanup_buf struct buf script = { 0 };

	strv_split(&names, variables, " ");
	strv_each (name, &names) {
		const char *value = lookup(choice, *name);
		cleanup_free char *quoted = value ? str_shell_quote(value) : NULL;

		buf_printf(&script, value ? "export %s=%s\n" : "unset %s\n", *name, quoted);
	}
	buf_puts(&script, command);
	return buf_take(&script);
}

/* NULL if the program is not installed. */
static char *command_of(const char *program, const char *arguments)
{
	cleanup_free char *path = proc_which(program), *quoted = path ? str_shell_quote(path) : NULL;

	return path ? xformat("%s %s", quoted, arguments) : NULL;
}

static char *aws_key(const char *id, const char *secret, const char *token)
{
	cleanup_json json_t *key = json_pack("{s:s, s:s, s:s*}", "AccessKeyId", id, "SecretAccessKey", secret,
					     "SessionToken", token);

	return key ? json_dumps(key, JSON_COMPACT) : NULL;
}

bool cloud_find_aws(const struct choice *choice, cloud_lookup *lookup, const char *exporter,
		    struct net_route *route)
{
	cleanup_json json_t *profile = read_profile(choice, lookup);
	cleanup_free char *tool = command_of("aws", "configure export-credentials --format process");
	const char *process = settings_text(profile, "credential_process");
	const char *command = exporter ? exporter : process ? process : tool;

	if (!exporter && !lookup(choice, "AWS_PROFILE"))
		route->key =
			aws_key(lookup(choice, "AWS_ACCESS_KEY_ID"), lookup(choice, "AWS_SECRET_ACCESS_KEY"),
				lookup(choice, "AWS_SESSION_TOKEN"));
	/* Other tools rewrite a profile that has a session's keys, so that one is read anew if it can be. */
	if (!route->key && !exporter && !settings_text(profile, "role_arn") &&
	    !(tool && settings_text(profile, "aws_session_token")))
		route->key = aws_key(settings_text(profile, "aws_access_key_id"),
				     settings_text(profile, "aws_secret_access_key"),
				     settings_text(profile, "aws_session_token"));
	if (route->key || !command)
		return route->key != NULL;
	cleanup_free char *line =
		xformat("unset AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN\n%s", command);

	route->command =
		command_with(choice, lookup, "AWS_PROFILE AWS_CONFIG_FILE AWS_SHARED_CREDENTIALS_FILE", line);
	return true;
}

bool cloud_find_google(const struct choice *choice, cloud_lookup *lookup, struct net_route *route)
{
	cleanup_free char *tool = command_of("gcloud", "auth application-default print-access-token");

	if (tool)
		route->command =
			command_with(choice, lookup, "GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG", tool);
	return tool != NULL;
}
