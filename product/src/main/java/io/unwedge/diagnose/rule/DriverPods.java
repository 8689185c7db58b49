package io.unwedge.diagnose.rule;

import io.unwedge.diagnose.Evidence;
import io.unwedge.diagnose.Facts;
import io.unwedge.diagnose.Prose;
import io.unwedge.message.Driver;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.AttacherLease;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Workload;
import io.unwedge.trace.PluginSockets;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pods that run storage drivers. No object ties a pod to its driver. A known driver's pods are recognised by the labels in its data file.
 * Any other's node plugin is recognised by the socket directory that it registers, and its controller by the attacher's Lease or by its sidecars
 * in that plugin's namespace. Words of a name only choose among pods that those leave. An empty driver name stands for every driver.
 */
final class DriverPods {
    private static final Set<String> COMMON_WORDS =
            Set.of("csi", "com", "io", "org", "net", "dev", "k8s", "driver", "storage", "kubernetes");
    private static final List<String> SIDECARS = List.of("attacher", "provisioner", "resizer", "snapshotter");

    /** Parts of the names of containers that have no part in attaching or mounting. vSphere has the syncer, and Trident autosupport. */
    private static final List<String> SILENT = List.of(
            "registrar", "liveness", "metrics", "rbac", "health", "addons", "log-collector", "syncer", "autosupport");

    private static final Pattern CONTROLLER_NAME =
            Pattern.compile("attacher|csi.{0,63}(?:controller|provisioner|ctrlplugin)");

    private final Facts facts;
    private final Snapshot snapshot;
    private final List<Pod> withSidecars;
    private final Map<String, Set<String>> namespaces = new HashMap<>();
    private final Map<String, List<Pod>> labelledControllers = new HashMap<>();

    private final Map<String, List<Pod>> attachers = new HashMap<>();
    private final List<Lease> attacherLeases;

    private DriverPods(Facts facts) {
        this.facts = facts;
        snapshot = facts.snapshot();
        attacherLeases = snapshot.all(Kind.LEASE, Lease.class).stream()
                .filter(lease -> lease.ref().name().startsWith(AttacherLease.PREFIX))
                .toList();
        withSidecars = snapshot.pods().stream()
                .filter(pod -> !pod.finished() && (runs(pod, "attacher") || runs(pod, "provisioner")))
                .toList();
    }

    static DriverPods of(Facts facts) {
        return facts.index(DriverPods.class, DriverPods::new);
    }

    /** The driver's plugin on a node. */
    List<Pod> on(NodeName node, String driver) {
        return plugins(atHome(snapshot.podsOn(node), driver), driver);
    }

    /**
     * The pods that serve the calls of a sidecar, the likeliest first. A sidecar that runs alone, as Longhorn's do, calls the plugin on its
     * node. A controller that runs on every node hears most of the volumes of its own.
     */
    List<Pod> serving(String driver, String sidecar, @Nullable NodeName node) {
        List<Pod> labelled = atHome(labelledControllers(driver), driver);
        Stream<Pod> called = withSidecar(driver, sidecar).stream()
                .flatMap(pod -> Stream.concat(
                        Stream.of(pod),
                        pod.containers().size() == 1 && pod.node() != null
                                ? on(pod.node(), driver).stream()
                                : Stream.empty()));
        return Stream.of(
                        labelled.stream().filter(pod -> node != null && node.equals(pod.node())),
                        called,
                        labelled.stream())
                .flatMap(pods -> pods)
                .distinct()
                .toList();
    }

    /** Why the pods with this sidecar are down; empty if one is ready, or none was seen. */
    List<Evidence> controllersDown(String driver, String sidecar) {
        List<Pod> pods = driver.isEmpty() ? List.of() : withSidecar(driver, sidecar);
        return pods.stream().anyMatch(pod -> sidecar.equals("attacher") ? canAttach(pod) : pod.ready())
                ? List.of()
                : pods.stream().map(DriverPods::describe).toList();
    }

    /** The last renewed of the driver's, in a namespace where it runs. */
    Optional<Lease> attacherLease(String driver) {
        Set<String> homes = namespaces(driver);
        return leasesOf(driver)
                .filter(lease -> homes.contains(lease.ref().namespace()))
                .max(Comparator.comparing(lease -> AttacherLease.end(lease).orElse(Instant.MIN)));
    }

    private Stream<Lease> leasesOf(String driver) {
        String name = AttacherLease.nameFor(driver);
        return attacherLeases.stream().filter(lease -> lease.ref().name().equals(name));
    }

    /** The pods that run the driver's attacher, the Lease's holder first. */
    List<Pod> attachers(String driver) {
        return attachers.computeIfAbsent(
                driver,
                absent -> withSidecar(driver, "attacher").stream()
                        .sorted(Comparator.comparing(Pod::deleting)
                                .thenComparing(pod -> attacherLease(driver)
                                        .filter(lease -> AttacherLease.names(lease, pod))
                                        .isEmpty()))
                        .toList());
    }

    /** What would run the driver's attacher, by its name alone. Of several, one that has replicas. */
    Optional<Workload> controllerWorkload(String driver) {
        Set<String> homes = namespaces(driver);
        List<Workload> named = likest(
                Stream.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET)
                        .flatMap(kind -> snapshot.all(kind, Workload.class).stream())
                        .filter(workload ->
                                homes.contains(String.valueOf(workload.ref().namespace())))
                        .filter(workload ->
                                CONTROLLER_NAME.matcher(workload.ref().name()).find()
                                        && !workload.ref().name().contains("snapshot"))
                        .toList(),
                driver);
        return named.stream()
                .max(Comparator.comparing(
                                (Workload workload) -> workload.ref().name().contains("attacher"))
                        .thenComparing(Workload::replicas));
    }

    /** It is Ready, or all that is down in it is a sidecar that has no part in attaching. */
    static boolean canAttach(Pod pod) {
        List<String> down = pod.containers().stream()
                .filter(container -> !container.init() && container.state() != Pod.State.RUNNING)
                .map(Pod.Container::name)
                .toList();
        return pod.ready()
                || (!down.isEmpty()
                        && down.stream().noneMatch(name -> name.endsWith("attacher") || mayBeTheDriver(name)));
    }

    /** A new pod would wait for the same image, Secret or node as one whose containers never ran. */
    static boolean restartMayMend(Pod pod) {
        return pod.meta().detail() == Meta.Detail.FULL
                && !pod.deleting()
                && !pod.containers().isEmpty()
                && pod.containers().stream().allMatch(Pod.Container::everRan);
    }

    /** The one pod on the node that is shown to be the driver's plugin by more than its name. */
    Optional<Pod> certainlyOn(NodeName node, String driver) {
        List<Pod> shown = on(node, driver).stream()
                .filter(pod -> !PluginSockets.directories(pod).isEmpty())
                .filter(pod -> mountsSocket(pod, driver)
                        || socketResembles(pod, driver)
                        || known(driver)
                                .map(Driver::node)
                                .filter(plugin -> is(pod, plugin))
                                .isPresent())
                .toList();
        return shown.size() == 1 ? Optional.of(shown.get(0)) : Optional.empty();
    }

    /** The containers whose logs can tell of a call: the driver's own, and the one sidecar that makes it. */
    List<String> speakers(Pod pod, String driver, String sidecar) {
        Set<String> own = known(driver).stream()
                .flatMap(data -> Stream.concat(Stream.ofNullable(data.controller()), Stream.ofNullable(data.node())))
                .filter(plugin -> is(pod, plugin))
                .map(Driver.Plugin::container)
                .collect(Collectors.toSet());
        return pod.containers().stream()
                .filter(container -> !container.init() && container.everRan())
                .map(Pod.Container::name)
                .filter(name -> name.endsWith(sidecar) || (own.isEmpty() ? mayBeTheDriver(name) : own.contains(name)))
                .toList();
    }

    /** A cloud runs it out of sight, so a pod that resembles it is another driver's. */
    boolean podless(String driver) {
        return known(driver).filter(Driver::podless).isPresent();
    }

    /** Where the driver's own instructions install it. */
    Optional<String> usualNamespace(String driver) {
        return known(driver).map(Driver::namespace).filter(name -> !name.isEmpty());
    }

    /**
     * Where the driver runs, as far as what was read tells. Anyone can give a pod a name and a label. But a node plugin needs paths of its
     * host, which tenants are not given, so where one has them, lookalikes in other namespaces do not count.
     */
    Set<String> namespaces(String driver) {
        return namespaces.computeIfAbsent(driver, this::findNamespaces);
    }

    private Set<String> findNamespaces(String driver) {
        if (podless(driver)) {
            return Set.of();
        }
        List<Pod> pods = snapshot.pods();
        Set<String> privileged = namespacesOf(plugins(
                pods.stream()
                        .filter(pod -> PluginSockets.hostPaths(pod).findAny().isPresent())
                        .toList(),
                driver));
        if (!privileged.isEmpty()) {
            return privileged;
        }
        Set<String> named = namespacesOf(Stream.<List<? extends ApiObject>>of(
                        plugins(pods, driver),
                        labelledControllers(driver),
                        likest(withSidecars, driver),
                        leasesOf(driver).toList())
                .flatMap(List::stream)
                .toList());
        if (!named.isEmpty()) {
            return usualNamespace(driver).filter(named::contains).map(Set::of).orElse(named);
        }
        return namespacesOf(likest(
                Stream.of(Kind.DEPLOYMENT, Kind.STATEFUL_SET)
                        .flatMap(kind -> snapshot.all(kind, Workload.class).stream())
                        .filter(workload -> Stream.of("csi", "provisioner")
                                .anyMatch(workload.ref().name()::contains))
                        .toList(),
                driver));
    }

    private static Set<String> namespacesOf(List<? extends ApiObject> objects) {
        return objects.stream()
                .flatMap(object -> Stream.ofNullable(object.ref().namespace()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** A table printed without {@code -A} names no namespace. */
    private List<Pod> atHome(List<Pod> pods, String driver) {
        Set<String> homes = namespaces(driver);
        return pods.stream()
                .filter(pod -> pod.ref().namespace() == null
                        ? !podless(driver)
                        : homes.contains(pod.ref().namespace()))
                .toList();
    }

    private List<Pod> plugins(List<Pod> pods, String driver) {
        List<Pod> labelled = labelled(pods, known(driver).map(Driver::node));
        return labelled.isEmpty()
                ? likest(pods.stream().filter(DriverPods::mayBeAPlugin).toList(), driver)
                : closest(labelled, driver);
    }

    private List<Pod> withSidecar(String driver, String sidecar) {
        List<Pod> labelled = atHome(labelledControllers(driver), driver).stream()
                .filter(pod -> runs(pod, sidecar))
                .toList();
        List<Pod> candidates = atHome(withSidecars, driver).stream()
                .filter(pod -> runs(pod, sidecar))
                .toList();
        List<Pod> elected = electedWith(attacherLease(driver).stream(), candidates);
        if (!elected.isEmpty() || !labelled.isEmpty()) {
            return elected.isEmpty()
                    ? labelled
                    : Stream.concat(elected.stream(), labelled.stream())
                            .distinct()
                            .toList();
        }
        String own = AttacherLease.nameFor(driver);
        List<Pod> foreign = driver.isEmpty()
                ? List.of()
                : electedWith(
                        attacherLeases.stream()
                                .filter(lease -> !lease.ref().name().equals(own)),
                        candidates);
        return likest(candidates.stream().filter(pod -> !foreign.contains(pod)).toList(), driver);
    }

    /** The holders of these Leases and the other pods of their workloads. A holder that is gone still tells its workload by its name. */
    private static List<Pod> electedWith(Stream<Lease> leases, List<Pod> candidates) {
        return leases.flatMap(lease -> {
                    List<Pod> holders = candidates.stream()
                            .filter(pod -> AttacherLease.names(lease, pod))
                            .toList();
                    // On the host's network, the attachers of several drivers share their node's name.
                    String holder = holders.size() == 1 ? holders.get(0).ref().name() : lease.holder();
                    return candidates.stream()
                            .filter(pod -> Objects.equals(
                                            pod.ref().namespace(), lease.ref().namespace())
                                    && (pod.ref().name().equals(holder) || ofWorkloadOf(holder, pod)));
                })
                .distinct()
                .toList();
    }

    private static boolean ofWorkloadOf(String podName, Pod pod) {
        Meta.Owner owner = pod.owner();
        if (owner == null) {
            return false;
        }
        boolean revision = owner.kind().equals(Kind.REPLICA_SET.apiKind());
        return revision
                ? withoutSuffix(owner.name()).equals(withoutSuffix(withoutSuffix(podName)))
                : owner.name().equals(withoutSuffix(podName));
    }

    private static String withoutSuffix(String name) {
        return name.substring(0, name.lastIndexOf('-') > 0 ? name.lastIndexOf('-') : name.length());
    }

    private List<Pod> labelledControllers(String driver) {
        return labelledControllers.computeIfAbsent(
                driver, absent -> labelled(snapshot.pods(), known(driver).map(Driver::controller)));
    }

    private Optional<Driver> known(String driver) {
        return facts.drivers().named(driver);
    }

    private static List<Pod> labelled(List<Pod> pods, Optional<Driver.Plugin> plugin) {
        return plugin.map(wanted -> pods.stream()
                        .filter(pod -> !pod.finished() && is(pod, wanted))
                        .toList())
                .orElse(List.of());
    }

    /** Some charts give the controller and the plugin one label. */
    private static boolean is(Pod pod, Driver.Plugin plugin) {
        return plugin.selects(pod.labels())
                && pod.containers().stream()
                        .anyMatch(container -> container.name().equals(plugin.container()));
    }

    /** Two installations of one driver have the same labels, and each mounts the socket directory of its own name. */
    private static List<Pod> closest(List<Pod> labelled, String driver) {
        List<Pod> own =
                labelled.stream().filter(pod -> mountsSocket(pod, driver)).toList();
        return own.isEmpty() ? labelled : own;
    }

    private static boolean mayBeAPlugin(Pod pod) {
        return runs(pod, "registrar")
                || (!runs(pod, "attacher")
                        && (pod.ref().name().contains("csi")
                                || PluginSockets.withSlashes(pod).anyMatch(path -> path.contains("/plugins/"))));
    }

    private static boolean mayBeTheDriver(String container) {
        return SIDECARS.stream().noneMatch(container::endsWith)
                && SILENT.stream().noneMatch(container::contains);
    }

    private static boolean runs(Pod pod, String sidecar) {
        return pod.containers().stream().anyMatch(container -> container.name().endsWith(sidecar));
    }

    private static boolean mountsSocket(Pod pod, String driver) {
        return PluginSockets.withSlashes(pod).anyMatch(path -> (path + "/").contains("/" + driver + "/"));
    }

    /** Some drivers shorten their name for it, as in {@code csi-hostpath}. */
    private static boolean socketResembles(Pod pod, String driver) {
        return PluginSockets.directories(pod).stream()
                .filter(name -> !name.contains("."))
                .map(DriverPods::ownWords)
                .anyMatch(words -> !words.isEmpty() && ownWords(driver).containsAll(words));
    }

    private static List<String> ownWords(String name) {
        return Arrays.stream(name.split("[./-]", -1))
                .filter(word -> word.length() > 1 && !COMMON_WORDS.contains(word))
                .toList();
    }

    private static int likeness(ApiObject object, String driver) {
        if (object instanceof Pod pod && mountsSocket(pod, driver)) {
            return Integer.MAX_VALUE;
        }
        if (object instanceof Pod pod && socketResembles(pod, driver)) {
            return Integer.MAX_VALUE - 1;
        }
        // A socket directory in the form of a driver's name is another driver's.
        if (object instanceof Pod pod && PluginSockets.directories(pod).stream().anyMatch(name -> name.contains("."))) {
            return 0;
        }
        List<String> words =
                List.of((object.ref().namespace() + "-" + object.ref().name()).split("[.-]", -1));
        return (int) ownWords(driver).stream()
                .filter(word -> words.stream()
                        .anyMatch(own -> own.equals(word)
                                || own.equals(word + "plugin")
                                || own.equals(word + "csi")
                                || (word.length() > 3 && own.contains(word))))
                .count();
    }

    private static <T extends ApiObject> List<T> likest(List<T> objects, String driver) {
        if (driver.isEmpty()) {
            return objects;
        }
        int best = objects.stream()
                .mapToInt(object -> likeness(object, driver))
                .max()
                .orElse(0);
        return objects.stream()
                .filter(object -> best > 0 && likeness(object, driver) == best)
                .toList();
    }

    static Evidence describe(Pod pod) {
        String state = pod.ready()
                ? "is ready"
                : pod.containers().stream()
                        .filter(container -> container.state() != Pod.State.RUNNING
                                && !container.reason().equals("Completed"))
                        .findFirst()
                        .map(container -> "is down: container " + container.name() + " is in " + container.reason()
                                + Stream.of(container.lastMessage(), container.message())
                                        .filter(text -> !text.isEmpty())
                                        .findFirst()
                                        .map(text -> ": " + Prose.oneLine(text))
                                        .orElse(""))
                        .orElse("is not ready" + (pod.statusWord().isEmpty() ? "" : ": " + pod.statusWord()));
        return new Evidence(
                pod.ref().toString(), "the driver's pod " + pod.ref().name() + " " + state);
    }
}
