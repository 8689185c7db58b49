package io.unwedge.canary;

import io.unwedge.cause.Cause;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.UserError;
import io.unwedge.snapshot.Volume;
import io.unwedge.snapshot.VolumeName;
import io.unwedge.text.English;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The storage class under test, and which nodes it is meant for.
 *
 * @param retains its volumes outlive their claims
 * @param topologies its {@code allowedTopologies}, as terms of a node affinity
 * @param sharedPlaces its parameters by which a new volume may be given a directory, share or bucket that others use
 */
record TestedClass(
        String name, String provisioner, boolean retains, List<Selector> topologies, List<String> sharedPlaces) {
    /** With these a driver takes the place that the class names, whether it exists or not, and removes it with the volume. */
    private static final Pattern NAMES_THE_PLACE = Pattern.compile(
            "(?i).*(?:sub-?dir|sub-?path|(?:share|container|folder|bucket|volume|fileset)-?name|bucket|pattern|template)");

    /** One level, named after the volume or its claim. Some drivers remove the parent of a nested directory too. */
    private static final Pattern ONE_PER_CLAIM = Pattern.compile("(?i)[^/]*\\bpvc?\\.(?:metadata\\.)?name\\b[^/]*");

    static TestedClass of(JsonNode manifest) {
        return new TestedClass(
                manifest.at("/metadata/name").asString(""),
                manifest.path("provisioner").asString(""),
                !manifest.path("reclaimPolicy").asString("Delete").equals("Delete"),
                manifest.path("allowedTopologies")
                        .valueStream()
                        .map(TestedClass::term)
                        .toList(),
                manifest.path("parameters")
                        .propertyStream()
                        .filter(parameter ->
                                NAMES_THE_PLACE.matcher(parameter.getKey()).matches())
                        .filter(parameter -> !parameter.getValue().asString("").isEmpty()
                                && !ONE_PER_CLAIM
                                        .matcher(parameter.getValue().asString(""))
                                        .matches())
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private static Selector term(JsonNode term) {
        return new Selector(term.path("matchLabelExpressions")
                .valueStream()
                .map(each -> new Selector.Requirement(
                        each.path("key").asString(""),
                        "In",
                        each.path("values")
                                .valueStream()
                                .map(JsonNode::asString)
                                .toList()))
                .toList());
    }

    void requireScratchVolumes(Snapshot cluster) {
        if (provisioner.equals("kubernetes.io/no-provisioner")) {
            throw new UserError(
                    "storage class " + name
                            + " has no provisioner, and the canary uses only volumes that are made for it: choose another class");
        }
        if (!sharedPlaces.isEmpty()) {
            throw new UserError(
                    "storage class " + name + " sets " + English.list(sharedPlaces)
                            + ", so the canary's volume could lie where other claims keep data, which would be deleted with it: test a copy of the class without that");
        }
        unclaimed(cluster).ifPresent(why -> {
            throw new UserError(why + ": bind them first, or test a copy of the class");
        });
    }

    /** A claim takes a volume that is waiting before it asks for a new one. The canary would then write to it, and release it. */
    Optional<String> unclaimed(Snapshot cluster) {
        List<VolumeName> waiting = cluster.volumes().stream()
                .filter(volume -> volume.storageClass().equals(name) && volume.claim() == null && !volume.deleting())
                .map(Volume::name)
                .toList();
        return waiting.isEmpty()
                ? Optional.empty()
                : Optional.of("storage class " + name + " has unclaimed PersistentVolumes (" + English.list(waiting)
                        + "), and the canary's claim could take one");
    }

    /**
     * Why no pod is started on a node, if none is.
     *
     * @param named the user asked for this very node
     */
    Optional<NodeResult.Ending> rulesOut(Node node, Snapshot cluster, boolean named) {
        if (!node.labels().getOrDefault("kubernetes.io/os", "linux").equals("linux")) {
            return Optional.of(new NodeResult.Untested("it does not run Linux"));
        }
        if (!Selector.admits(topologies, node)) {
            return Optional.of(new NodeResult.Untested("it is outside the class's allowedTopologies"));
        }
        if (!node.ready()) {
            // A disk that is attached to a dead node can stay there.
            return Optional.of(new NodeResult.Failed(
                    null, Cause.UNDETERMINED, node.name() + " is not Ready, so no pod was started there", null));
        }
        // A control-plane node often runs no plugin of the driver, and is not meant to.
        return node.taints().stream()
                .filter(taint -> !named && reserves(taint))
                .findFirst()
                .filter(taint -> !isRegistered(node, cluster)
                        && cluster.nodes().stream().anyMatch(other -> isRegistered(other, cluster)))
                .map(taint -> new NodeResult.Untested("it has the taint " + taint.key() + " and no plugin of "
                        + provisioner + "; name it as the target to try it anyway"));
    }

    /** Kubernetes' and Unwedge's own taints tell of a node's state, not of its purpose. */
    private static boolean reserves(Taint taint) {
        return taint.blocksScheduling()
                && !taint.key().startsWith("node.kubernetes.io/")
                && !taint.key().startsWith("unwedge.io/");
    }

    private boolean isRegistered(Node node, Snapshot cluster) {
        return cluster.csiNode(node.name()).stream()
                .flatMap(registered -> registered.drivers().stream())
                .anyMatch(driver -> driver.name().equals(provisioner));
    }
}
