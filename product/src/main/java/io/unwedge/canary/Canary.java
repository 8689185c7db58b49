package io.unwedge.canary;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.gather.Gatherer;
import io.unwedge.gather.Sources;
import io.unwedge.process.Deadline;
import io.unwedge.process.Threads;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UserError;
import io.unwedge.snapshot.Volume;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a run is harmless, and then gives each node its {@link Trial}, a few at a time. */
public final class Canary {
    static final String STOPPED = "the run was stopped";

    /** When the storage itself is broken, trying every node of a large cluster would strand a volume on each. */
    private static final int MOST_NODES_WITH_LEFTOVERS = 10;

    /** The lists of a large cluster are slow, so a reading serves for this many times as long as it took. */
    private static final int READING_LASTS = 4;

    private final CanarySettings settings;
    private final Trial.Shared shared;
    private final Snapshot cluster;
    private final List<Node> nodes;
    private final AtomicBoolean aborted = new AtomicBoolean();
    private final AtomicInteger littered = new AtomicInteger();
    private @Nullable Snapshot reading;
    private Deadline readAgain = Deadline.in(Duration.ZERO);

    /**
     * Reads the cluster, and writes nothing.
     *
     * @throws UserError if the run could not be made, or could harm a volume that is not its own
     */
    public Canary(
            ApiClient client, Sources sources, Gatherer gatherer, CanarySettings settings, BooleanSupplier stopping) {
        this.settings = settings;
        CanaryApi api = new CanaryApi(client);
        TestedClass tested = api.storageClass(settings.storageClass());
        cluster = read(sources);
        if (!cluster.gaps().isEmpty()) {
            Gap gap = cluster.gaps().get(0);
            throw new UserError("the canary cannot start without reading " + gap.what() + ": " + gap.detail());
        }
        nodes = chosen(cluster, settings);
        tested.requireScratchVolumes(cluster);
        api.requirePermissions(settings.namespace(), tested);
        shared = new Trial.Shared(
                api,
                sources,
                gatherer,
                tested,
                api.assignsIds(settings.namespace()),
                () -> aborted.get() || stopping.getAsBoolean());
    }

    private static Snapshot read(Sources sources) {
        return sources.read(
                new Snapshot.Builder(),
                Stream.of(Kind.NODE, Kind.CSI_NODE, Kind.VOLUME, Kind.ATTACHMENT)
                        .map(Query::all));
    }

    /** A node's turn can come long after the start, and after an outage people are restoring volumes meanwhile. */
    private synchronized Snapshot lately() {
        if (reading == null || readAgain.passed()) {
            Instant began = shared.sources().now();
            reading = read(shared.sources());
            readAgain = Deadline.in(
                    Duration.between(began, shared.sources().now()).abs().multipliedBy(READING_LASTS));
        }
        return reading;
    }

    private static List<Node> chosen(Snapshot cluster, CanarySettings settings) {
        NodeName named = settings.node();
        if (named != null && cluster.node(named).isEmpty()) {
            throw Gatherer.notFound(ObjectRef.of(named));
        }
        List<Node> chosen = cluster.nodes().stream()
                .filter(node -> named == null || node.name().equals(named))
                .filter(node -> settings.nodeSelector().matches(node.meta()))
                .sorted(Comparator.comparing(Node::name))
                .toList();
        if (chosen.isEmpty()) {
            throw new UserError(
                    cluster.nodes().isEmpty() ? "the cluster has no nodes" : "no node has the labels in -l");
        }
        return chosen;
    }

    public List<NodeName> nodes() {
        return nodes.stream().map(Node::name).toList();
    }

    /** Tells of each node as it ends, and returns them in order. After an error in one trial, the others still clean up. */
    public List<NodeResult> run(Consumer<NodeResult> ended) {
        discardRetained(cluster);
        // A run that was killed could not withdraw its hung attaches. A volume is released only once its pod is gone.
        cluster.volumes().stream()
                .filter(volume -> volume.phase() == Volume.Phase.RELEASED)
                .forEach(volume -> cluster.attachmentsOf(volume.name())
                        .forEach(request -> shared.api().withdraw(request, volume)));
        ExecutorService pool = Executors.newFixedThreadPool(settings.atOnce(), Threads.named("canary"));
        List<CompletableFuture<NodeResult>> trials = nodes.stream()
                .map(node -> CompletableFuture.supplyAsync(() -> tryOn(node), pool)
                        .whenComplete((result, error) -> {
                            if (error == null) {
                                ended.accept(result);
                            } else {
                                aborted.set(true);
                            }
                        }))
                .toList();
        try {
            CompletableFuture.allOf(trials.toArray(CompletableFuture<?>[]::new)).join();
        } catch (CompletionException failed) {
            throw failed.getCause() instanceof RuntimeException cause ? cause : failed;
        } finally {
            pool.shutdown();
        }
        if (shared.tested().retains()) {
            discardRetained(shared.sources().read(Query.all(Kind.VOLUME)));
        }
        return trials.stream().map(CompletableFuture::join).toList();
    }

    private NodeResult tryOn(Node node) {
        Optional<NodeResult.Ending> untried =
                brake().<NodeResult.Ending>map(NodeResult.Untested::new).or(() -> unsafeNow(node.name()));
        if (untried.isPresent()) {
            return NodeResult.untried(node.name(), untried.get());
        }
        NodeResult result = new Trial(shared, node, settings).run();
        if (!result.left().isEmpty()) {
            littered.incrementAndGet();
        }
        return result;
    }

    private Optional<NodeResult.Ending> unsafeNow(NodeName name) {
        Snapshot now = lately();
        Node node = now.node(name).orElse(null);
        if (node == null || !now.gaps().isEmpty()) {
            return Optional.of(new NodeResult.Untested(
                    now.gaps().isEmpty()
                            ? "it has been deleted"
                            : now.gaps().get(0).what() + " could not be read again"));
        }
        TestedClass tested = shared.tested();
        return tested.rulesOut(node, now, settings.node() != null)
                .or(() -> tested.unclaimed(now).map(NodeResult.Untested::new))
                .or(() -> Room.lacking(occupants(name, now), node, tested.provisioner()));
    }

    private Snapshot occupants(NodeName node, Snapshot now) {
        Snapshot pods = shared.gatherer().fetch(List.of(Need.of(Query.podsOn(node))));
        Snapshot.Builder seen = pods.extend();
        now.csiNode(node).ifPresent(seen::add);
        for (Attachment attachment : now.attachmentsOn(node)) {
            seen.add(attachment);
            Optional.ofNullable(attachment.volume()).flatMap(now::volume).ifPresent(seen::add);
        }
        return seen.buildLive(pods.now());
    }

    private Optional<String> brake() {
        if (shared.stopping().getAsBoolean()) {
            return Optional.of(STOPPED);
        }
        return littered.get() < MOST_NODES_WITH_LEFTOVERS
                ? Optional.empty()
                : Optional.of("the volumes of " + MOST_NODES_WITH_LEFTOVERS + " other nodes could not be removed");
    }

    /** A volume is retained if it was provisioned after its run had been killed, or had given up waiting for it. */
    private void discardRetained(Snapshot seen) {
        seen.volumes().stream()
                .filter(volume -> volume.storageClass().equals(settings.storageClass()))
                .forEach(shared.api()::discardWithClaim);
    }
}
