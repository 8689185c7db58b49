package io.unwedge.cli;

import io.unwedge.audit.AuditResult;
import io.unwedge.audit.Auditor;
import io.unwedge.audit.FenceStatus;
import io.unwedge.audit.Hazard;
import io.unwedge.audit.HazardId;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.controller.resource.CustomResources;
import io.unwedge.controller.resource.PolicyFormat;
import io.unwedge.diagnose.Scope;
import io.unwedge.fence.FenceSurvey;
import io.unwedge.fence.Fencer;
import io.unwedge.fence.FencingConfig;
import io.unwedge.gather.Gatherer;
import io.unwedge.gather.Sources;
import io.unwedge.plan.Risk;
import io.unwedge.policy.Policy;
import io.unwedge.read.signature.SignatureFiles;
import io.unwedge.report.AuditReport;
import io.unwedge.report.Commands;
import io.unwedge.report.Format;
import io.unwedge.report.Terminal;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UserError;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Reads the whole cluster, since any pod may take the room that another needs, and reports on what was asked about. */
@Command(
        description =
                "Says which pods would move if a node or a zone died, and what will cause an incident later. It never writes.")
final class AuditCommand implements Callable<Integer> {
    private static final int TRIED_FOR_AN_AGENT = 8;

    private final Invocation invocation;

    @Mixin
    private ScopeOptions scope;

    @Option(
            names = {"-f", "--filename"},
            paramLabel = "PATH",
            description = "Read a file, folder, archive or - in place of a cluster. Repeats.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = "--ignore",
            paramLabel = "HAZARD",
            split = ",",
            description = "Accept a hazard: its id, or ID=SUBJECT for one object. Repeats.")
    private List<String> ignored = new ArrayList<>();

    @Option(
            names = "--allow",
            paramLabel = "RISK",
            split = ",",
            description = "Suppose that fix is allowed these risks: disruptive, lossy or both.")
    private List<String> allowed = new ArrayList<>();

    @Option(names = "--no-zones", description = "Do not ask what the loss of a whole zone would do.")
    private boolean noZones;

    @Option(names = "--no-policy", description = "Leave out the RecoveryPolicy's allowed risks, exclusions and brakes.")
    private boolean noPolicy;

    @Mixin
    private FencingOption fencing;

    @Mixin
    private OutputOption.ForDiagnosis output;

    @Mixin
    private DiagnosisOptions diagnosis;

    @Mixin
    private ClusterOptions cluster;

    AuditCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Format format = output.format();
        Predicate<Hazard> accepted = ignored.stream().map(this::acceptance).reduce(hazard -> false, Predicate::or);
        AuditResult result = files.isEmpty() ? fromCluster(accepted) : fromFiles(accepted);
        Commands commands = new Commands(invocation.programWords(), cluster.repeatable())
                .withNodeExec(diagnosis.nodeExec())
                .withFixFlags(diagnosis.repeatable())
                .withFixFlags(fencing.repeatable());
        new AuditReport(result, commands)
                .print(format, Terminal.standardOutput(invocation.out(), invocation.environment()));
        if (!result.passes()) {
            return Exit.FINDINGS;
        }
        return result.missing().isEmpty() ? Exit.OK : Exit.REFUSED;
    }

    private Set<Risk> risks() {
        return allowed.stream().map(FixCommand::risk).collect(Collectors.toSet());
    }

    private Predicate<Hazard> acceptance(String word) {
        String[] parts = word.strip().split("=", 2);
        HazardId id = HazardId.of(parts[0].toLowerCase(Locale.ROOT))
                .orElseThrow(() -> new UserError("unknown hazard '" + parts[0] + "' for --ignore: use "
                        + Arrays.stream(HazardId.values()).map(HazardId::id).collect(Collectors.joining(", "))));
        return hazard ->
                hazard.id() == id && (parts.length == 1 || hazard.subject().equals(parts[1]));
    }

    private AuditResult fromFiles(Predicate<Hazard> accepted) {
        scope.refuseFileAsTarget();
        Scope asked = scope.recorded();
        Optional<FencingConfig> providers = fencing.withoutCluster();
        SignatureFiles.loadAhead();
        Snapshot snapshot = FileInput.read(files, null, invocation);
        requireSubject(snapshot, asked);
        Auditor auditor = new Auditor(diagnosis.diagnoser(), snapshot, asked);
        Map<NodeName, FenceStatus> fences = providers
                .map(config -> FenceSurvey.configured(config, snapshot, auditor.toFence()))
                .orElseGet(() -> FenceSurvey.all(
                        auditor.toFence(),
                        new FenceStatus.Unchecked("with -f, give --fencing FILE or --fencing none")));
        return auditor.audit(fences, risks(), Optional.empty(), !noZones, accepted);
    }

    private AuditResult fromCluster(Predicate<Hazard> accepted) {
        try (ClusterSession live = ClusterSession.open(cluster, diagnosis, invocation)) {
            Scope asked = scope.unnarrowed()
                    ? scope.recorded()
                    : scope.live(live.api().namespace());
            FencingConfig providers = fencing.load(live.api(), invocation);
            Snapshot.Builder seen = new Snapshot.Builder();
            Snapshot objects = live.withProgress(
                    invocation,
                    () -> live.sources()
                            .read(seen, Stream.concat(Auditor.KINDS.stream().map(Query::all), unlisted(asked))));
            requireSubject(objects, asked);
            Auditor first = new Auditor(live.diagnoser(), objects, asked);
            live.sources().meet(first.attacherLeases().stream().map(Need::of).toList(), seen);
            inspect(live.sources(), objects, first.nodes(), seen);
            seen.from(live.name());
            Snapshot snapshot = seen.buildLive(live.sources().now());
            Auditor auditor = new Auditor(live.diagnoser(), snapshot, asked);
            Fencer fencer = new Fencer(live.api(), live.sources(), () -> providers);
            return auditor.audit(
                    FenceSurvey.ask(fencer, snapshot, auditor.toFence()),
                    risks(),
                    policy(live.api()),
                    !noZones,
                    accepted);
        }
    }

    private Optional<Policy> policy(ApiClient api) {
        try {
            return noPolicy
                    ? Optional.empty()
                    : CustomResources.policy(api).map(policy -> PolicyFormat.parse(policy.path("spec")));
        } catch (UserError unusable) {
            invocation.warn("the RecoveryPolicy's exclusions and brakes were not applied: " + unusable.getMessage());
            return Optional.empty();
        }
    }

    /** Without a flag for node access there may still be an agent. A few nodes tell whether there is, at a request or two each. */
    private void inspect(Sources sources, Snapshot objects, List<NodeName> nodes, Snapshot.Builder into) {
        List<Need> needs = nodes.stream()
                .filter(node -> objects.node(node).filter(Node::ready).isPresent())
                .map(node -> Need.of(node, Need.Probe.INSPECTION))
                .toList();
        int tried = Math.min(TRIED_FOR_AN_AGENT, needs.size());
        Snapshot.Builder first = new Snapshot.Builder();
        sources.meet(needs.subList(0, tried), first);
        boolean given = diagnosis.nodeExec().isPresent() || diagnosis.namesPods();
        if (given || !first.buildLive(sources.now()).samples().isEmpty()) {
            into.addAll(first);
            sources.meet(needs.subList(tried, needs.size()), into);
        }
    }

    /** The target, if none of the lists has its kind. */
    private static Stream<Query> unlisted(Scope asked) {
        return Stream.ofNullable(asked.target())
                .filter(target -> !Auditor.KINDS.contains(target.kind()))
                .map(Query::one);
    }

    /** A mistyped name must not pass a pipeline's gate. */
    private static void requireSubject(Snapshot snapshot, Scope asked) {
        ObjectRef target = asked.target();
        String namespace = asked.namespace();
        if (namespace != null && snapshot.knownAbsent(new ObjectRef(Kind.NAMESPACE, null, namespace))) {
            throw Gatherer.notFound(new ObjectRef(Kind.NAMESPACE, null, namespace));
        }
        if (target != null
                && (snapshot.covers(Query.in(target.kind(), target.namespace())) || snapshot.covers(Query.one(target)))
                && snapshot.all(target.kind(), ApiObject.class).stream()
                        .noneMatch(object -> object.ref().mayBe(target))) {
            throw Gatherer.notFound(target);
        }
    }
}
