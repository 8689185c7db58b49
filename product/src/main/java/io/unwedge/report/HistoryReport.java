package io.unwedge.report;

import io.unwedge.diagnose.Evidence;
import io.unwedge.history.PostMortem;
import io.unwedge.history.PostMortem.Act;
import io.unwedge.history.PostMortem.Role;
import io.unwedge.plan.Journal;
import io.unwedge.snapshot.ClusterName;
import io.unwedge.text.Durations;
import io.unwedge.text.English;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The list of recoveries, and one as a post-mortem. The forms for people print the same sections. */
public final class HistoryReport {
    private static final int LISTED = 30;
    private static final int NAMES = 3;

    /**
     * @param lead a time or a name, which stands in a column before the text
     * @param details lines below it
     */
    private record Item(String lead, String text, List<String> details) {
        Item(String lead, String text) {
            this(lead, text, List.of());
        }
    }

    private record Section(String title, List<Item> items) {}

    private record Moment(Instant at, String text, List<String> details) {}

    private final ClusterName cluster;
    private final List<String> unseen;
    private final Format format;
    private final Terminal out;

    /** The unseen are the sources that could not be read. */
    public HistoryReport(ClusterName cluster, List<String> unseen, Format format, Terminal out) {
        this.cluster = cluster;
        this.unseen = unseen;
        this.format = format;
        this.out = out;
    }

    public void list(List<PostMortem> all, List<String> command) {
        if (format.structured()) {
            format.document(out, document -> head(document).objects("recoveries", all, HistoryReport::fields));
            return;
        }
        List<Item> rows = all.stream()
                .limit(format == Format.TEXT ? LISTED : Integer.MAX_VALUE)
                .map(one -> new Item(
                        one.id(),
                        Wording.time(one.began()) + "  " + one.outcome() + "  "
                                + one.cause().id()
                                + (one.nodes().isEmpty() ? "" : " on " + English.list(one.nodes(), NAMES)),
                        List.of(one.title()
                                + one.first(Role.STARTED)
                                        .map(act -> "; started by " + who(act))
                                        .orElse(""))))
                .toList();
        String none = unseen.isEmpty() ? "No recovery is on record" : "No recovery was found in what could be read";
        print(
                all.isEmpty() ? none : all.size() + (all.size() == 1 ? " recovery" : " recoveries"),
                List.of(new Section("Newest first" + (rows.size() < all.size() ? " (-o wide lists all)" : ""), rows)),
                all.isEmpty() ? List.of() : command);
    }

    public void postMortem(PostMortem one) {
        if (format.structured()) {
            format.document(out, document -> fields(head(document), one));
            return;
        }
        print(
                "Recovery " + one.id() + ": " + one.title(),
                List.of(
                        new Section("What happened", overview(one)),
                        new Section(
                                "Who",
                                one.acts().stream()
                                        .map(act -> new Item(role(act), who(act)))
                                        .toList()),
                        new Section(
                                "Pods, stuck or down",
                                one.pods().stream().map(HistoryReport::downtime).toList()),
                        new Section(
                                "Evidence",
                                one.evidence().stream()
                                        .map(fact -> new Item("", sourced(fact)))
                                        .toList()),
                        new Section(
                                "Timeline, with each write and its proof",
                                timeline(one).stream()
                                        .map(moment ->
                                                new Item(Wording.time(moment.at()), moment.text(), moment.details()))
                                        .toList())),
                List.of());
    }

    private static List<Item> overview(PostMortem one) {
        return Stream.of(
                        new Item("cause", one.cause().id() + (one.summary().isEmpty() ? "" : ": " + one.summary())),
                        new Item("nodes", English.list(one.nodes(), Integer.MAX_VALUE)),
                        new Item("outcome", one.outcome() + (one.result().isEmpty() ? "" : ": " + one.result())),
                        new Item("record", one.record().isEmpty() ? "" : "volumerecovery/" + one.record()))
                .filter(item -> !item.text().isEmpty())
                .toList();
    }

    private static String role(Act act) {
        return switch (act.role()) {
            case STARTED -> "started by";
            case APPROVED -> "approved by";
            case STATED_OFF -> English.list(act.nodes(), NAMES) + " stated off by";
            case RESUMED -> "resumed by";
            case UNDID -> "undone by";
        };
    }

    private static String who(Act act) {
        boolean controller = Act.CONTROLLER.equals(act.through());
        if (controller && act.role() == Role.STARTED) {
            return "the controller";
        }
        return Objects.requireNonNullElse(act.user(), "a user who was not recorded")
                + (act.through() == null ? ", or the controller" : controller ? "" : ", with " + act.through());
    }

    private static Item downtime(PostMortem.Downtime pod) {
        String from = pod.from() == null ? "from a time that was not recorded" : "from " + Wording.time(pod.from());
        return new Item(
                pod.pod(),
                pod.length().map(length -> Durations.age(length) + ", ").orElse("")
                        + from
                        + (pod.until() == null ? "; it was not seen to run again" : " until the recovery ended"));
    }

    private static List<Moment> timeline(PostMortem one) {
        List<Moment> moments = new ArrayList<>();
        one.pods().stream()
                .flatMap(pod -> Stream.ofNullable(pod.from()))
                .min(Comparator.naturalOrder())
                .filter(first -> first.isBefore(one.began()))
                .ifPresent(first -> moments.add(new Moment(first, "the first pod is stuck or down", List.of())));
        one.acts().forEach(act -> moments.add(new Moment(act.at(), role(act) + " " + who(act), List.of())));
        for (Journal.Entry write : one.writes()) {
            String state = switch (write.state()) {
                case APPLIED -> "";
                case INTENDED -> " (it may or may not have been applied)";
                case NOT_APPLIED -> " (not applied)";
            };
            moments.add(new Moment(
                    write.at(),
                    write.text() + state + (write.result().isEmpty() ? "" : ": " + write.result()),
                    write.proof().stream()
                            .map(proof -> "proof: " + sourced(proof))
                            .toList()));
        }
        if (one.ended() != null) {
            moments.add(new Moment(one.ended(), "ended as " + one.outcome(), List.of()));
        }
        moments.sort(Comparator.comparing(Moment::at));
        return moments;
    }

    private static String sourced(Evidence fact) {
        return fact.text() + (fact.source().isEmpty() ? "" : " [" + fact.source() + "]");
    }

    private Document head(Document document) {
        return document.number("schema", 1)
                .object("cluster", fields -> ReportFields.cluster(fields, cluster))
                .flag("complete", unseen.isEmpty())
                .texts("missing", unseen);
    }

    private static void fields(Document document, PostMortem one) {
        document.text("id", one.id())
                .text("record", one.record().isEmpty() ? null : one.record())
                .text("cause", one.cause().id())
                .text("title", one.title())
                .texts("nodes", one.nodes())
                .text("outcome", one.outcome())
                .text("result", one.result())
                .text("began", one.began())
                .text("ended", one.ended())
                .text("summary", one.summary())
                .objects("evidence", one.evidence(), ReportFields::evidence)
                .objects(
                        "actors",
                        one.acts(),
                        (entry, act) -> entry.text("role", English.id(act.role()))
                                .text("user", act.user())
                                .text("through", act.through())
                                .text("at", act.at())
                                .texts("nodes", act.nodes()))
                .objects("pods", one.pods(), (entry, pod) -> {
                    entry.text("pod", pod.pod()).text("from", pod.from()).text("until", pod.until());
                    pod.length().ifPresent(length -> entry.number("downtimeSeconds", length.toSeconds()));
                })
                .objects("writes", one.writes(), RecoveryFields::write)
                .objects(
                        "timeline",
                        timeline(one),
                        (entry, moment) -> entry.text("at", moment.at()).text("text", moment.text()));
    }

    private void print(String title, List<Section> body, List<String> command) {
        List<Section> sections = Stream.concat(
                        body.stream(),
                        Stream.of(new Section(
                                "Not seen",
                                unseen.stream().map(why -> new Item("", why)).toList())))
                .filter(section -> !section.items().isEmpty())
                .toList();
        switch (format) {
            case MARKDOWN -> out.raw().print(markdown(title, sections));
            case HTML -> out.raw().print(html(title, sections));
            case TEXT, WIDE, JSON, YAML -> text(title, sections, command);
        }
        out.raw().flush();
    }

    private void text(String title, List<Section> sections, List<String> command) {
        out.line(0, Style.STRONG.of(title));
        out.line(0, Style.FAINT.of(Wording.sentence(cluster)));
        for (Section section : sections) {
            out.blank();
            out.line(0, Style.STRONG.of(section.title()));
            int widest = section.items().stream()
                    .mapToInt(item -> item.lead().length())
                    .max()
                    .orElse(0);
            int column = Math.min(widest + 4, out.screen().width() / 2);
            for (Item item : section.items()) {
                if (widest == 0) {
                    out.line(2, 4, List.of(Span.of(item.text())));
                } else {
                    out.labelled(2, Span.of(item.lead()), column, Span.of(item.text()));
                }
                item.details().forEach(line -> out.line(column + 2, column + 4, List.of(Style.FAINT.of(line))));
            }
        }
        if (!command.isEmpty()) {
            out.blank();
            out.labelled(2, Style.STRONG.of("more"), 8, Span.command(command));
        }
    }

    private String markdown(String title, List<Section> sections) {
        StringBuilder page = new StringBuilder(
                "## " + Markdown.prose(title) + "\n\n" + Markdown.prose(Wording.sentence(cluster)) + "\n");
        for (Section section : sections) {
            page.append("\n### ").append(section.title()).append("\n\n");
            for (Item item : section.items()) {
                page.append("- ")
                        .append(item.lead().isEmpty() ? "" : Markdown.code(item.lead()) + " ")
                        .append(Markdown.prose(item.text()))
                        .append('\n');
                item.details()
                        .forEach(line ->
                                page.append("  - ").append(Markdown.prose(line)).append('\n'));
            }
        }
        return page.toString();
    }

    private Html html(String title, List<Section> sections) {
        Html html = new Html();
        HtmlReport.head(html, title);
        html.markup("<header>").element("p", "brand", "Unwedge history").element("h1", title);
        html.element("p", "soft", Wording.sentence(cluster)).markup("</header>\n");
        for (Section section : sections) {
            html.markup("<section>").element("h2", section.title()).markup("<dl class=\"record\">");
            for (Item item : section.items()) {
                if (item.lead().isEmpty()) {
                    html.markup("<dd class=\"whole\">");
                } else {
                    html.element("dt", item.lead()).markup("<dd>");
                }
                html.text(item.text());
                item.details().forEach(line -> html.element("p", "source", line));
                html.markup("</dd>\n");
            }
            html.markup("</dl></section>\n");
        }
        return html.markup("</main></body></html>\n");
    }
}
