/* What a box can have only on some machines. To lack one is no fault. */
#include "box/containers.h"
#include "box/doctor.h"
#include "box/limits.h"
#include "box/programs.h"
#include "box/remote.h"
#include "box/sandbox.h"

static int probe_ssh(struct error *err)
{
	cleanup_free char *server = remote_find_server(err);

	return server ? 0 : -1;
}

static int probe_memory(struct error *err)
{
	return limits_probe(LIMIT_MEMORY, err);
}

static int probe_cpus(struct error *err)
{
	return limits_probe(LIMIT_CPUS, err);
}

static int probe_pids(struct error *err)
{
	return limits_probe(LIMIT_PIDS, err);
}

static int probe_containers(struct error *err)
{
	return sandbox_root_probe(err) < 0 ? -1 : containers_probe(err);
}

/* A probe changes nothing. It fails with what the machine lacks, and with how to get that as the hint. */
static const struct feature {
	const char *name, *title;
	int (*probe)(struct error *err); /* NULL if it needs no more than any box */
} features[] = {
	{ "deny-exec", "forbidden programs (--deny-exec)", NULL },
	{ "allow-exec", "a list of allowed programs (--allow-exec)", programs_probe },
	{ "ssh", "ssh and editors (box ssh, box edit)", probe_ssh },
	{ "memory", "a limit on memory (--memory)", probe_memory },
	{ "cpus", "a limit on processor time (--cpus)", probe_cpus },
	{ "pids", "a limit on processes (--pids)", probe_pids },
	{ "disk", "a limit on disk space (--disk)", NULL },
	{ "root", "sudo and a writable system (--root)", sandbox_root_probe },
	{ "containers", "containers (podman and docker, with --root)", probe_containers },
};

void doctor_find_features(struct doctor_report *report)
{
	array_each (feature, features, COUNT(features)) {
		struct doctor_feature *found = array_push(report->features, report->feature_count);

		found->name = feature->name;
		found->title = feature->title;
		found->available = !feature->probe || feature->probe(&found->lack) == 0;
	}
}
