package io.unwedge.cli;

import io.unwedge.canary.Canary;
import io.unwedge.canary.CanarySettings;
import io.unwedge.canary.NodeResult;
import io.unwedge.diagnose.Scope;
import io.unwedge.report.CanaryReport;
import io.unwedge.report.Commands;
import io.unwedge.report.Format;
import io.unwedge.report.Terminal;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.UserError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Finds the nodes that cannot use a volume before a workload does. */
@Command(description = "Starts a pod with a scratch volume on each node, and says why any of them fails.")
final class CanaryCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(
            arity = "0..2",
            paramLabel = "TARGET",
            hideParamSyntax = true,
            description = "node/NAME, to try only that node.")
    private List<String> target = new ArrayList<>();

    @Option(
            names = "--storage-class",
            paramLabel = "NAME",
            required = true,
            description = "The class of the scratch volumes.")
    private String storageClass = "";

    @Option(
            names = "--image",
            paramLabel = "IMAGE",
            description = "An image that has sh, sync and rm (default busybox:1.37).")
    private String image = "busybox:1.37";

    @Option(names = "--size", paramLabel = "QUANTITY", description = "The size of each volume (default 1Gi).")
    private String size = "1Gi";

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "Where to start the pods, in place of the context's namespace.")
    private String namespace = "";

    @Option(
            names = {"-l", "--selector"},
            paramLabel = "SELECTOR",
            description = "Only nodes with these labels.")
    private String selector = "";

    @Option(names = "--parallel", paramLabel = "NUMBER", description = "How many nodes to try at a time (default 5).")
    private int parallel = 5;

    @Option(
            names = {"--stuck-after", "--timeout"},
            paramLabel = "DURATION",
            description = "Count a step as stuck once it has lasted this long (default 2m).")
    private Duration stuckAfter = Scope.EVERYTHING.stuckAfter();

    @Mixin
    private OutputOption.ForRecoveries output;

    @Mixin
    private DiagnosisOptions diagnosis;

    @Mixin
    private ClusterOptions cluster;

    CanaryCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Format format = output.format();
        NodeName node = node();
        Selector nodes = LabelSelectors.parse(selector);
        requireUsableFlags();
        Terminal out = Terminal.standardOutput(invocation.out(), invocation.environment());
        Terminal screen =
                format.structured() ? Terminal.standardError(invocation.err(), invocation.environment()) : out;
        try (ClusterSession live = ClusterSession.toRead(cluster, diagnosis, invocation, null)) {
            Interruption interruption = live.interruption();
            CanarySettings settings = new CanarySettings(
                    storageClass,
                    image,
                    namespace.isEmpty() ? live.api().namespace() : namespace,
                    size,
                    node,
                    nodes,
                    stuckAfter,
                    parallel);
            Canary canary = new Canary(live.api(), live.sources(), live.gatherer(), settings, interruption::stopping);
            Commands commands =
                    new Commands(invocation.programWords(), cluster.repeatable()).withNodeExec(diagnosis.nodeExec());
            CanaryReport report = new CanaryReport(live.name(), commands, settings, canary.nodes());
            report.opening(screen);
            interruption.arm(() -> invocation.warn("removing the canary's pods and volumes"));
            List<NodeResult> results = canary.run(result -> report.row(result, screen));
            if (format.structured()) {
                format.document(out, document -> report.writeFields(results, document));
            } else {
                report.closing(results, out);
            }
            if (results.stream().anyMatch(result -> result.failure().isPresent())) {
                return Exit.FINDINGS;
            }
            return results.stream().anyMatch(NodeResult::passed) ? Exit.OK : Exit.REFUSED;
        }
    }

    private void requireUsableFlags() {
        if (storageClass.isBlank() || image.isBlank()) {
            throw new UserError((image.isBlank() ? "--image" : "--storage-class") + " is empty");
        }
        if (!size.matches("[1-9][0-9]{0,14}(\\.[0-9]{1,3})?([KMGT]i|[kMGT])")) {
            throw new UserError("--size '" + size + "' is not a size such as 1Gi or 500Mi");
        }
        if (parallel < 1) {
            throw new UserError("--parallel must be 1 or more");
        }
        if (stuckAfter.toSeconds() < 1) {
            throw new UserError("--stuck-after must be 1s or more, since no volume is ready at once");
        }
    }

    /** A name alone is a node's. */
    private @Nullable NodeName node() {
        if (target.isEmpty()) {
            return null;
        }
        boolean bare = target.size() == 1 && !target.get(0).contains("/");
        ObjectRef named = Targets.parse(bare ? List.of("node", target.get(0)) : target, null);
        if (named.kind() != Kind.NODE) {
            throw new UserError("the canary's TARGET is a node, not a "
                    + named.kind().word() + ": give node/NAME, or -l for nodes with some labels");
        }
        return new NodeName(named.name());
    }
}
