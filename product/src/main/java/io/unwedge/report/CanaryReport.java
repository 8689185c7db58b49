package io.unwedge.report;

import io.unwedge.canary.CanarySettings;
import io.unwedge.canary.CanaryStep;
import io.unwedge.canary.NodeResult;
import io.unwedge.cause.Cause;
import io.unwedge.snapshot.ClusterName;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.text.Durations;
import io.unwedge.text.English;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A canary run: a line for each node as it ends, then the diagnoses, what is left and the tally. */
public final class CanaryReport {
    private static final int NAMES = 5;

    private final ClusterName cluster;
    private final Commands commands;
    private final CanarySettings settings;
    private final List<NodeName> nodes;
    private final int column;

    public CanaryReport(ClusterName cluster, Commands commands, CanarySettings settings, List<NodeName> nodes) {
        this.cluster = cluster;
        this.commands = commands;
        this.settings = settings;
        this.nodes = nodes;
        column = nodes.stream().mapToInt(node -> node.value().length()).max().orElse(0) + 6;
    }

    public void opening(Terminal out) {
        out.line(0, Style.FAINT.of(Wording.sentence(cluster)));
        out.line("Trying a " + settings.size() + " volume of class " + settings.storageClass() + " on "
                + English.count(nodes.size(), "node") + ", in namespace " + settings.namespace()
                + ". A step counts as stuck after " + Durations.age(settings.stuckAfter()) + ".");
        out.blank();
    }

    public void row(NodeResult result, Terminal out) {
        List<Span> spans = new ArrayList<>();
        result.times().forEach((step, time) -> {
            spans.add(Span.of(step.id() + String.format(Locale.ROOT, " %.1fs", time.toMillis() / 1000.0))
                    .unbroken());
            spans.add(Span.of("  "));
        });
        StatusMark mark = StatusMark.DONE;
        if (result.ending() instanceof NodeResult.Failed failed) {
            mark = StatusMark.FAILED;
            spans.add(Style.BAD.of(
                    failed.step() == null
                            ? "got no pod: "
                                    + (failed.cause() == Cause.UNDETERMINED
                                            ? "not Ready"
                                            : failed.cause().id())
                            : failed.step().id() + " failed: " + failed.cause().id()));
        } else if (result.ending() instanceof NodeResult.Untested untested) {
            mark = StatusMark.UNKNOWN;
            spans.add(Style.WARNING.of("not tested: " + untested.reason()));
        }
        out.labelled(2, out.mark(mark, result.node().value()), column, spans.toArray(Span[]::new));
    }

    public void closing(List<NodeResult> results, Terminal out) {
        Map<List<?>, List<NodeResult>> alike = new LinkedHashMap<>();
        for (NodeResult result : results) {
            result.failure()
                    .ifPresent(failed -> alike.computeIfAbsent(
                                    Arrays.asList(failed.cause(), failed.step()), absent -> new ArrayList<>())
                            .add(result));
        }
        alike.values().forEach(group -> explain(group, out));
        results.stream().filter(result -> !result.left().isEmpty()).forEach(result -> left(result, out));
        out.blank();
        List<NodeName> failed = named(results, result -> result.failure().isPresent());
        int passed = named(results, NodeResult::passed).size();
        int untested = results.size() - passed - failed.size();
        out.line(
                0,
                (passed == results.size() ? Style.GOOD : Style.STRONG)
                        .of(passed + " of " + English.count(results.size(), "node") + " passed"
                                + (failed.isEmpty() ? "" : "; " + English.list(failed, NAMES) + " failed")
                                + (untested == 0 ? "" : "; " + untested + " not tested") + "."));
    }

    /** The first node stands for all that fail at the same step for the same cause. */
    private void explain(List<NodeResult> group, Terminal out) {
        NodeResult.Failed failed = group.get(0).failure().orElseThrow();
        out.blank();
        Optional<Report> report =
                diagnosis(failed).filter(one -> !one.findings().isEmpty());
        if (report.isPresent()) {
            new BoundedText(report.get(), out).print();
        } else {
            out.line(0, 2, List.of(Style.BAD.of(group.get(0).node().value()), Span.of(": " + failed.summary())));
        }
        if (group.size() > 1) {
            out.line(
                    2,
                    Style.STRONG.of("Likewise "
                            + English.list(named(group.subList(1, group.size()), any -> true), NAMES)
                            + " (-o json has each)."));
        }
    }

    private void left(NodeResult result, Terminal out) {
        out.blank();
        out.line(0, Style.WARNING.of("Not removed yet, from the trial on " + result.node() + ":"));
        for (NodeResult.Leftover each : result.left()) {
            out.line(
                    2,
                    4,
                    List.of(
                            Span.of(each.object().toString()).unbroken(),
                            Style.FAINT.of(
                                    each.temporary()
                                            ? "  Kubernetes removes it once the fault is mended"
                                            : "  its reclaim policy is Retain, so it stays until you delete it")));
        }
    }

    /** The fields of {@code -o json}. Untested nodes are apart, so that a null cause always means a pass. */
    public void writeFields(List<NodeResult> results, Document document) {
        Map<Boolean, List<NodeResult>> skipped = results.stream()
                .collect(Collectors.partitioningBy(result -> result.ending() instanceof NodeResult.Untested));
        document.number("schema", 1)
                .object("cluster", fields -> ReportFields.cluster(fields, cluster))
                .text("storageClass", settings.storageClass())
                .objects("nodes", skipped.getOrDefault(false, List.of()), this::node)
                .objects(
                        "skipped",
                        skipped.getOrDefault(true, List.of()),
                        (entry, result) -> entry.text("node", result.node())
                                .text("reason", ((NodeResult.Untested) result.ending()).reason())
                                .texts("left", left(result)));
    }

    private void node(Document document, NodeResult result) {
        Optional<NodeResult.Failed> failed = result.failure();
        document.text("node", result.node())
                .text("cause", failed.map(one -> one.cause().id()).orElse(null))
                .text(
                        "step",
                        failed.map(NodeResult.Failed::step).map(CanaryStep::id).orElse(null))
                .text("summary", failed.map(NodeResult.Failed::summary).orElse(null))
                .object(
                        "milliseconds",
                        times -> result.times().forEach((step, time) -> times.number(step.id(), time.toMillis())))
                .texts("left", left(result));
        failed.flatMap(this::diagnosis).ifPresent(report -> document.object("diagnosis", report::writeFields));
    }

    private static List<ObjectRef> left(NodeResult result) {
        return result.left().stream().map(NodeResult.Leftover::object).toList();
    }

    private Optional<Report> diagnosis(NodeResult.Failed failed) {
        return Optional.ofNullable(failed.diagnosed())
                .map(seen -> Report.of(seen.snapshot(), seen.diagnosis(), seen.scope())
                        .suggesting(commands, finding -> Optional.empty(), List.of()));
    }

    private static List<NodeName> named(List<NodeResult> results, Predicate<NodeResult> which) {
        return results.stream().filter(which).map(NodeResult::node).toList();
    }
}
