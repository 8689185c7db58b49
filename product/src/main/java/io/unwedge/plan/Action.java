package io.unwedge.plan;

import io.unwedge.diagnose.VolumeLabel;
import io.unwedge.host.NodeIdentity;
import io.unwedge.host.Repair;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.KubeletPods;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Revocations;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.Workload;
import io.unwedge.text.English;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One write. Each holds the object as it was just read, and is sent with that object's UID or resource version as a precondition.
 * No action deletes a claim or a volume, or touches a finalizer.
 */
public sealed interface Action {
    /**
     * How an action is recorded and shown.
     *
     * @param verb with the target, identifies the step in a journal. Both are stored, so neither is ever renamed
     * @param text completes "waiting to ..." and "cannot ..."
     * @param command does the same by hand, unquoted; empty if no command can
     */
    record Description(String verb, String target, String text, List<String> command) {
        Description(String verb, Node target, String text, List<String> command) {
            this(verb, target.name().value(), text, command);
        }

        Description(String verb, Pod target, String text, List<String> command) {
            this(verb, String.valueOf(target.uid()), text, command);
        }
    }

    Description description();

    default String verb() {
        return description().verb();
    }

    default String target() {
        return description().target();
    }

    default String describe() {
        return description().text();
    }

    default List<String> command() {
        return description().command();
    }

    /** Whether a batch may send the two at once, since neither need arrive first. */
    default boolean goesWith(Action other) {
        return false;
    }

    default boolean removesFromFencedNode() {
        return this instanceof ForceDelete || this instanceof MarkFailed || this instanceof FreeLease;
    }

    /** A patch of a Node, which can be sent again with a newer resource version. */
    sealed interface NodePatch extends Action {
        Node node();

        Action withNode(Node fresh);
    }

    record Cordon(Node node, Quarantine mark) implements NodePatch {
        public static final String VERB = "cordon";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    node,
                    "cordon " + node.name() + " and record the reason in its annotations",
                    List.of("kubectl", "cordon", node.name().value()));
        }

        @Override
        public Action withNode(Node fresh) {
            return new Cordon(fresh, mark);
        }
    }

    /** Puts back the mark that a recovery wrote over. With {@code lift} it also uncordons the node, as a person had done under that mark. */
    record RestoreCordon(Node node, Quarantine mark, boolean lift) implements NodePatch {
        public static final String VERB = "restore-cordon";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    node,
                    (lift
                                    ? "uncordon " + node.name() + " again, and put back its earlier mark: "
                                    : "leave " + node.name() + " cordoned for the earlier reason: ")
                            + mark.reason(),
                    List.of());
        }

        @Override
        public Action withNode(Node fresh) {
            return new RestoreCordon(fresh, mark, lift);
        }
    }

    /** Removes Unwedge's annotations, and with {@code lift} the cordon too. */
    record Uncordon(Node node, boolean lift) implements NodePatch {
        public static final String VERB = "uncordon";

        @Override
        public Description description() {
            String name = node.name().value();
            if (lift) {
                return new Description(
                        VERB,
                        node,
                        "uncordon " + name + " and remove Unwedge's annotations",
                        List.of("kubectl", "uncordon", name));
            }
            String[] removals = Quarantine.KEYS.stream().map(key -> key + "-").toArray(String[]::new);
            return new Description(
                    VERB,
                    node,
                    "remove Unwedge's cordon annotations from " + name,
                    kubectl("annotate", node.ref(), removals));
        }

        @Override
        public Action withNode(Node fresh) {
            return new Uncordon(fresh, lift);
        }
    }

    /** Adds and removes taints, by key, and leaves the others as they are. */
    record Retaint(Node node, List<Taint> add, List<Taint> remove) implements NodePatch {
        public static final String STEER = "steer";

        public List<Taint> result() {
            Set<String> keys =
                    Stream.concat(add.stream(), remove.stream()).map(Taint::key).collect(Collectors.toSet());
            return Stream.concat(node.taints().stream().filter(taint -> !keys.contains(taint.key())), add.stream())
                    .toList();
        }

        @Override
        public Description description() {
            boolean steers = add.stream().anyMatch(Taint::blocksScheduling);
            String text = add.isEmpty()
                    ? "remove Unwedge's taints from " + node.name()
                    : steers
                            ? "taint " + node.name() + " NoSchedule, to keep new pods off it for now"
                            : "leave only an expiring PreferNoSchedule taint on " + node.name();
            List<String> words = kubectl("taint", node.ref(), "--overwrite");
            add.forEach(taint -> words.add(
                    taint.key() + (taint.value().isEmpty() ? "" : "=" + taint.value()) + ":" + taint.effect()));
            remove.forEach(taint -> words.add(taint.key() + "-"));
            return new Description(steers ? STEER : "retaint", node, text, words);
        }

        @Override
        public Action withNode(Node fresh) {
            return new Retaint(fresh, add, remove);
        }
    }

    /** A graceful delete that honours disruption budgets, and that the pod's kubelet must finish. */
    record Evict(Pod pod) implements Action {
        public static final String VERB = "evict";

        /** With no grace at all the API server would drop the pod without waiting for its kubelet. */
        public long graceSeconds() {
            return Math.max(1, pod.terminationGrace().toSeconds());
        }

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    pod,
                    "evict pod " + pod.ref().path(),
                    kubectl("delete", pod.ref(), "--grace-period=" + graceSeconds()));
        }
    }

    /** Only for a pod on a fenced node. */
    record ForceDelete(Pod pod) implements Action {
        public static final String VERB = "force-delete";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    pod,
                    "force-delete pod " + pod.ref().path(),
                    kubectl("delete", pod.ref(), "--force", "--grace-period=0"));
        }

        /** Pods of a higher priority go first, and so do the CSI attachers, which have no claim. */
        @Override
        public boolean goesWith(Action other) {
            return other instanceof ForceDelete next
                    && !pod.claims().isEmpty()
                    && !next.pod.claims().isEmpty()
                    && pod.placement().demand().priority()
                            == next.pod.placement().demand().priority();
        }
    }

    /** Only for a pod on a fenced node that a finalizer keeps. A failed pod no longer holds its volumes, as with Kubernetes' own pod collector. */
    record MarkFailed(Pod pod) implements Action {
        public static final String VERB = "mark-failed";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    pod,
                    "mark pod " + pod.ref().path() + " as failed, since a finalizer keeps it",
                    kubectl(
                            "patch",
                            pod.ref(),
                            "--subresource=status",
                            "-p",
                            "{\"status\":{\"phase\":\"Failed\",\"conditions\":[{\"type\":\"DisruptionTarget\",\"status\":\"True\"}]}}"));
        }
    }

    /** Only for a Lease that a CSI sidecar on a machine that is off still holds. The next sidecar creates it anew, without waiting for it to run out. */
    record FreeLease(Lease lease) implements Action {
        public static final String VERB = "free-lease";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    String.valueOf(lease.uid()),
                    "delete the leader Lease " + lease.ref().path() + ", which " + lease.holder() + " holds",
                    kubectl("delete", lease.ref()));
        }
    }

    /** Removes these entries, and no others, from {@code volumesInUse}. That is all that keeps Kubernetes from detaching them. */
    record Release(Node node, List<PlannedVolume> volumes) implements NodePatch {
        public static final String VERB = "release";

        /** The entries' positions, last first, so that removing one does not shift the next. */
        public List<Integer> positions() {
            Set<UniqueVolumeName> names =
                    volumes.stream().map(PlannedVolume::uniqueName).collect(Collectors.toSet());
            return IntStream.range(0, node.volumesInUse().size())
                    .filter(index -> names.contains(node.volumesInUse().get(index)))
                    .boxed()
                    .sorted(Comparator.reverseOrder())
                    .toList();
        }

        @Override
        public Description description() {
            String patch = positions().stream().map(this::removal).collect(Collectors.joining(",", "[", "]"));
            return new Description(
                    VERB,
                    node,
                    "release "
                            + English.list(
                                    volumes.stream().map(PlannedVolume::label).toList(), volumes.size()) + " from "
                            + node.name() + " (status.volumesInUse), so that Kubernetes can detach"
                            + (volumes.size() == 1 ? " it" : " them"),
                    kubectl("patch", node.ref(), "--subresource=status", "--type=json", "-p", patch));
        }

        @Override
        public Action withNode(Node fresh) {
            return new Release(fresh, volumes);
        }

        private String removal(int position) {
            String path = "\"path\":\"/status/volumesInUse/" + position + "\"";
            String value = node.volumesInUse()
                    .get(position)
                    .value()
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"");
            return "{\"op\":\"test\"," + path + ",\"value\":\"" + value + "\"},{\"op\":\"remove\"," + path + "}";
        }
    }

    /** Asks the attacher for a real detach. Nothing in Kubernetes checks first that the volume is unused. */
    record Detach(Attachment attachment, VolumeLabel volume) implements Action {
        public static final String VERB = "detach";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    attachment.ref().name(),
                    "delete the VolumeAttachment of " + volume + " to " + attachment.node(),
                    kubectl("delete", attachment.ref(), "--wait=false"));
        }
    }

    /**
     * Stands in for a deleted Node. The attach-detach controller goes by the last {@code volumesInUse} that it saw, and a Node that it
     * manages and that lists none replaces that. This releases every volume of the node at once.
     */
    record CreatePlaceholder(NodeName node, Quarantine mark) implements Action {
        public static final String VERB = "create-placeholder";
        public static final String MANAGED = "volumes.kubernetes.io/controller-managed-attach-detach";

        @Override
        public Description description() {
            String manifest =
                    "{\"apiVersion\":\"v1\",\"kind\":\"Node\",\"metadata\":{\"name\":\"%s\",\"annotations\":{\""
                            + MANAGED + "\":\"true\"}},\"spec\":{\"unschedulable\":true}}";
            return new Description(
                    VERB,
                    node.value(),
                    "create a cordoned placeholder for the deleted Node " + node + ", which releases its volumes",
                    List.of("sh", "-c", "printf \"$0\" \"$1\" | kubectl create -f -", manifest, node.value()));
        }
    }

    record RemovePlaceholder(Node node) implements Action {
        public static final String VERB = "remove-placeholder";

        @Override
        public Description description() {
            return new Description(
                    VERB, node, "remove the placeholder Node " + node.name(), kubectl("delete", node.ref()));
        }
    }

    /** Changes a Job's backoffLimit by one and, in the same patch, records for which pod, so that no retry is credited twice. */
    record CreditRetry(Workload job, Uid pod, boolean grant) implements Action {
        public static final String VERB = "credit-retry";
        public static final String CREDITED = "unwedge.io/retry-credited";

        public static List<String> credited(Workload job) {
            return Arrays.stream(job.annotations().getOrDefault(CREDITED, "").split(",", -1))
                    .filter(uid -> !uid.isEmpty())
                    .toList();
        }

        public int limit() {
            return Math.max(0, Objects.requireNonNull(job.retries()).backoffLimit() + (grant ? 1 : -1));
        }

        public List<String> creditedAfter() {
            Stream<String> others = credited(job).stream().filter(uid -> !uid.equals(pod.value()));
            return Stream.concat(others, grant ? Stream.of(pod.value()) : Stream.empty())
                    .toList();
        }

        @Override
        public Description description() {
            return new Description(
                    grant ? VERB : "take-back-retry",
                    pod.value(),
                    (grant ? "raise" : "lower") + " the backoffLimit of " + job.ref() + " to " + limit(),
                    kubectl("patch", job.ref(), "--type=merge", "-p", "{\"spec\":{\"backoffLimit\":" + limit() + "}}"));
        }
    }

    record ScaleToZero(Workload replicaSet) implements Action {
        @Override
        public Description description() {
            return new Description(
                    "scale-to-zero",
                    String.valueOf(replicaSet.uid()),
                    "scale the old " + replicaSet.ref() + " to zero",
                    kubectl("scale", replicaSet.ref(), "--replicas=0"));
        }
    }

    /** Sets or clears a harmless suffix on the Node's {@code osImage}, which a kubelet that sees it corrects. */
    record Probe(Node node, boolean set) implements NodePatch {
        public static final String VERB = "probe";
        public static final String CLEAR = "clear-probe";
        private static final String SUFFIX = " (unwedge probe)";

        public static boolean isOn(Node node) {
            return node.machine().osImage().endsWith(SUFFIX);
        }

        public String osImage() {
            return node.machine().osImage().replace(SUFFIX, "") + (set ? SUFFIX : "");
        }

        @Override
        public Description description() {
            String text = osImage().replace("\\", "\\\\").replace("\"", "\\\"");
            return new Description(
                    set ? VERB : CLEAR,
                    node,
                    set
                            ? "add a harmless suffix to status.nodeInfo.osImage of " + node.name()
                                    + ", to test whether its kubelet still receives updates from the API server"
                            : "remove the test suffix from status.nodeInfo.osImage of " + node.name(),
                    kubectl(
                            "patch",
                            node.ref(),
                            "--subresource=status",
                            "--type=merge",
                            "-p",
                            "{\"status\":{\"nodeInfo\":{\"osImage\":\"" + text + "\"}}}"));
        }

        @Override
        public Action withNode(Node fresh) {
            return new Probe(fresh, set);
        }
    }

    /** Sets a harmless annotation on a pod, or with an empty value removes it. A kubelet that still receives pod updates shows it in its own pod list. */
    record Tag(Pod pod, String value) implements Action {
        public static final String VERB = "probe-pod";

        @Override
        public Description description() {
            return new Description(
                    value.isEmpty() ? "clear-pod-probe" : VERB,
                    pod,
                    value.isEmpty()
                            ? "remove Unwedge's annotation from pod "
                                    + pod.ref().path()
                            : "annotate pod " + pod.ref().path()
                                    + ", to test whether its kubelet still receives updates from the API server",
                    kubectl(
                            "annotate",
                            pod.ref(),
                            "--overwrite",
                            KubeletPods.PROBE + (value.isEmpty() ? "-" : "=" + value)));
        }
    }

    /** One of the node side's closed set of repairs, which checks its own guards again. */
    record OnNode(NodeIdentity node, Repair repair) implements Action {
        @Override
        public Description description() {
            List<String> words = new ArrayList<>(List.of("unwedge", "node", "repair", repair.action()));
            words.addAll(Repair.flag("--node", node.node()));
            words.addAll(Repair.flag("--boot-id", node.bootId()));
            words.addAll(repair.flags());
            if (Risk.ofRepair(repair) != Risk.SAFE) {
                words.addAll(List.of("--allow", Risk.ofRepair(repair).id()));
            }
            return new Description(
                    repair.action(),
                    String.join(" ", repair.flags()),
                    repair.type().summary() + " on " + node.node(),
                    words);
        }
    }

    /** An action that a fence provider carries out. By hand, a fence takes the provider's own tools and credentials. */
    sealed interface Fencing extends Action {
        NodeName node();
    }

    /** Fences a node. The machine is the precondition: it is sent only if the node still maps to that one. */
    sealed interface Switch extends Fencing {
        String provider();

        String machine();
    }

    /** Cuts the power, without a shutdown. */
    record PowerOff(NodeName node, String provider, String machine) implements Switch {
        public static final String VERB = "power-off";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    node.value(),
                    "power off " + node + " (" + machine + ") through fence provider " + provider,
                    List.of());
        }
    }

    /** Has the storage system turn the node's addresses away. */
    record Revoke(NodeName node, String provider, String machine) implements Switch {
        public static final String VERB = "revoke-access";

        @Override
        public Description description() {
            return new Description(
                    VERB,
                    node.value(),
                    "revoke the storage access of " + node + " (" + machine + ") through fence provider " + provider,
                    List.of());
        }
    }

    /** Lifts a revocation, or deletes the record of one that is lifted. */
    record Restore(NodeName node, Revocations.Revocation revocation) implements Fencing {
        public boolean lifted() {
            return revocation.stage() == Revocations.Stage.RESTORED;
        }

        @Override
        public Description description() {
            return new Description(
                    lifted() ? "forget-revocation" : "restore-access",
                    revocation.name(),
                    lifted()
                            ? "delete the lifted networkfence/" + revocation.name()
                            : "restore the storage access of " + node,
                    lifted()
                            ? List.of("kubectl", "delete", "networkfence", revocation.name())
                            : List.of(
                                    "kubectl",
                                    "patch",
                                    "networkfence",
                                    revocation.name(),
                                    "--type=merge",
                                    "-p",
                                    "{\"spec\":{\"fenceState\":\"Unfenced\"}}"));
        }
    }

    /** Writes nothing but its journal entry, which dates something that the cluster's state does not. */
    record Note(String target, String describe) implements Action {
        public static final String VERB = "note";

        @Override
        public Description description() {
            return new Description(VERB, target, describe, List.of());
        }
    }

    private static List<String> kubectl(String verb, ObjectRef object, String... rest) {
        List<String> words =
                new ArrayList<>(List.of("kubectl", verb, object.kind().word(), object.name()));
        if (object.namespace() != null) {
            words.addAll(List.of("-n", object.namespace()));
        }
        words.addAll(List.of(rest));
        return words;
    }
}
