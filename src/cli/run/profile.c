/* Writes a profile's sites as a table, JSON or CSV. */
#include "cli/run/profile.h"

#include "cli/files.h"
#include "cli/report.h"
#include "cli/run/quote.h"
#include "cli/streams.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Report {
    const char *program_name;
    tjit_site *sites;
    size_t count, capacity;
    uint64_t ticks;
} Report;

static const char kinds[][9] = {
    [TJIT_SITE_FUNCTION] = "function", [TJIT_SITE_LOOP] = "loop", [TJIT_SITE_KERNEL] = "kernel"};

static void add_site(void *user, const tjit_site *site)
{
    Report *report = user;
    if (report->count == report->capacity) {
        report->capacity = 2 * report->capacity + 64;
        report->sites = resize(report->sites, report->capacity * sizeof *site);
    }
    report->sites[report->count++] = *site;
    report->ticks += site->own_ticks;
}

static void write_row(FILE *out, const Report *report, const tjit_site *site)
{
    double percent = report->ticks ? 100 / (double)report->ticks : 0;
    char trips[24] = "";
    if (site->trips || site->kind == TJIT_SITE_LOOP)
        snprintf(trips, sizeof trips, "%" PRIu64, site->trips);
    fprintf(out, "%6u %11" PRIu64 " %12s %14" PRIu64 " %5.1f%% %14" PRIu64 " %5.1f%%  %*s%s%s",
            site->line, site->calls, trips, site->total_ticks, (double)site->total_ticks * percent,
            site->own_ticks, (double)site->own_ticks * percent, 2 * (int)site->depth, "",
            site->kind == TJIT_SITE_FUNCTION ? "@" : "", site->name);
    if (site->location.file)
        fprintf(out, "  %s:%u:%u", site->location.file, site->location.line, site->location.column);
    putc('\n', out);
}

/* Only what ran. */
static void write_table(FILE *out, const Report *report)
{
    fprintf(out, "Profile of %s: %" PRIu64 " ticks\n%6s %11s %12s %21s %21s\n",
            report->program_name, report->ticks, "line", "calls", "trips", "total ticks",
            "own ticks");
    for (size_t i = 0; i < report->count; i++)
        if (report->sites[i].calls || report->sites[i].total_ticks)
            write_row(out, report, &report->sites[i]);
}

static void write_json_string(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    put_json_string(out, text);
}

static void write_json_location(FILE *out, const tjit_location *location)
{
    if (!location->file) {
        fputs(", \"location\": null", out);
        return;
    }
    write_json_string(out, ", \"location\": {\"file\": ", location->file);
    fprintf(out, ", \"line\": %u, \"column\": %u}", location->line, location->column);
}

static void write_json(FILE *out, const Report *report)
{
    write_json_string(out, "{\"file\": ", report->program_name);
    fprintf(out, ", \"ticks\": %" PRIu64 ", \"sites\": [", report->ticks);
    for (size_t i = 0; i < report->count; i++) {
        const tjit_site *site = &report->sites[i];
        write_json_string(out, i ? ",\n  {\"kind\": " : "\n  {\"kind\": ", kinds[site->kind]);
        write_json_string(out, ", \"name\": ", site->name);
        write_json_string(out, ", \"function\": ", site->function);
        fprintf(out,
                ", \"line\": %u, \"column\": %u, \"depth\": %u, \"calls\": %" PRIu64
                ", \"trips\": %" PRIu64 ", \"total_ticks\": %" PRIu64 ", \"own_ticks\": %" PRIu64,
                site->line, site->column, site->depth, site->calls, site->trips, site->total_ticks,
                site->own_ticks);
        write_json_location(out, &site->location);
        putc('}', out);
    }
    fputs("\n]}\n", out);
}

static void write_csv_field(FILE *out, const char *text)
{
    put_csv_text(out, text);
    putc(',', out);
}

static void write_csv(FILE *out, const Report *report)
{
    fputs("kind,name,function,line,column,depth,calls,trips,total_ticks,own_ticks,"
          "location_file,location_line,location_column\n",
          out);
    for (size_t i = 0; i < report->count; i++) {
        const tjit_site *site = &report->sites[i];
        write_csv_field(out, kinds[site->kind]);
        write_csv_field(out, site->name);
        write_csv_field(out, site->function);
        fprintf(out, "%u,%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", site->line,
                site->column, site->depth, site->calls, site->trips, site->total_ticks,
                site->own_ticks);
        write_csv_field(out, site->location.file ? site->location.file : "");
        fprintf(out, "%u,%u\n", site->location.line, site->location.column);
    }
}

void report_profile(const char *path, const char *program_name, ProfileSource read, void *source)
{
    Report report = {.program_name = program_name};
    read(source, add_site, &report);
    if (*path) {
        Draft draft;
        start_draft(&draft, path, false);
        (has_suffix(path, ".csv") ? write_csv : write_json)(draft.stream, &report);
        publish_drafts(&draft, 1);
    } else {
        fflush(stdout); /* the table follows what the program printed */
        start_writing();
        write_table(stderr, &report);
        finish_writing_if_open(stderr, "the profile");
    }
    free(report.sites);
}
