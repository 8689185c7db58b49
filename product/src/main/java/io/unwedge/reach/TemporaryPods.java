package io.unwedge.reach;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.cluster.client.ApiPaths;
import io.unwedge.cluster.client.NoAnswer;
import io.unwedge.cluster.client.Response;
import io.unwedge.process.Deadline;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.NodeName;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Starts a pod on each node that is asked, and deletes them on closing. One that is left behind ends by itself. */
final class TemporaryPods implements NodePods {
    private static final Duration START = Duration.ofSeconds(90);
    private static final Duration LIFE = Duration.ofHours(1);
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);
    private static final Set<String> HOPELESS =
            Set.of("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError");

    private final ApiClient api;
    private final String namespace;
    private final String image;
    private final Map<NodeName, Slot> slots = new ConcurrentHashMap<>();
    private volatile boolean closed;

    TemporaryPods(ApiClient api, String namespace, String image) {
        this.api = api;
        this.namespace = namespace;
        this.image = image;
    }

    @Override
    public boolean offered(NodeName node) {
        return true;
    }

    @Override
    public Pod on(NodeName node) throws NodeUnreachable {
        try {
            return slots.computeIfAbsent(node, Slot::new).running();
        } catch (NoAnswer failure) {
            throw new NodeUnreachable(
                    Gap.Why.SILENT, false, "cannot start a temporary pod for node access: " + failure.getMessage());
        }
    }

    @Override
    public void close() {
        closed = true;
        slots.values().forEach(Slot::delete);
    }

    /** One node's pod. It is named before it is created, so that it can be deleted even if that answer was lost. */
    private final class Slot {
        private final NodeName node;
        private volatile @Nullable String name;
        private Deadline giveUp = Deadline.in(START);

        Slot(NodeName node) {
            this.node = node;
        }

        /** A pod that did not start in time is not waited for again, but is taken if it has started since. */
        synchronized Pod running() throws NodeUnreachable, NoAnswer {
            String known = name;
            if (known != null) {
                Response last = api.get(path(known));
                if (last.status() != 404 && !hasEnded(last.json())) {
                    return await(known);
                }
                delete();
            }
            String fresh = "unwedge-node-" + UUID.randomUUID().toString().substring(0, 13);
            name = fresh;
            if (closed) {
                throw new NodeUnreachable(
                        Gap.Why.FAILED, false, "no temporary pod was started, since this run is ending");
            }
            giveUp = Deadline.in(START);
            Response created = api.send("POST", pods(), ApiClient.JSON, manifest(fresh));
            if (!created.ok()) {
                name = null;
                throw NodeUnreachable.refused("creating a temporary pod", created);
            }
            return await(fresh);
        }

        private Pod await(String podName) throws NodeUnreachable, NoAnswer {
            Pod pod = new Pod(namespace, podName);
            while (true) {
                Response answer = api.get(path(podName));
                if (!answer.ok()) {
                    throw NodeUnreachable.refused("the temporary pod " + pod, answer);
                }
                JsonNode seen = answer.json();
                if (seen.at("/status/phase").asString("").equals("Running")) {
                    return pod;
                }
                String reason = seen.at("/status/containerStatuses/0/state/waiting/reason")
                        .asString(seen.at("/status/reason").asString(""));
                if (hasEnded(seen) || HOPELESS.contains(reason) || giveUp.passed()) {
                    NodeUnreachable failure = new NodeUnreachable(
                            Gap.Why.FAILED,
                            false,
                            "the temporary pod " + pod + " did not start: "
                                    + (reason.isEmpty() ? "the kubelet has not reported on it" : reason));
                    // Only its kubelet writes that, and the pod is this run's own.
                    throw seen.at("/status/containerStatuses/0").isObject() ? failure.ofLiveMachine() : failure;
                }
                NodeUnreachable.pause(BETWEEN_LOOKS, false);
            }
        }

        private String manifest(String podName) {
            ObjectNode pod = JsonMapper.shared()
                    .createObjectNode()
                    .put("apiVersion", "v1")
                    .put("kind", "Pod");
            pod.putObject("metadata")
                    .put("name", podName)
                    .putObject("labels")
                    .put("app.kubernetes.io/name", "unwedge")
                    .put("app.kubernetes.io/component", "temporary-agent");
            ObjectNode spec = pod.putObject("spec")
                    .put("nodeName", node.value())
                    .put("hostPID", true)
                    .put("hostNetwork", true)
                    .put("restartPolicy", "Never")
                    .put("activeDeadlineSeconds", LIFE.toSeconds())
                    .put("automountServiceAccountToken", false)
                    .put("enableServiceLinks", false);
            spec.putArray("tolerations").addObject().put("operator", "Exists");
            ObjectNode container = spec.putArray("containers").addObject();
            container.put("name", CONTAINER).put("image", image);
            container.putArray("command").add("sleep").add(Long.toString(LIFE.toSeconds()));
            container.putObject("securityContext").put("privileged", true).put("runAsUser", 0);
            return pod.toString();
        }

        /** Deletes with no grace period, since a kubelet that has stopped receiving updates would never confirm it. The pod has no volume, and its name is this run's alone. */
        void delete() {
            String known = name;
            try {
                if (known != null) {
                    api.send("DELETE", path(known) + "?gracePeriodSeconds=0", ApiClient.JSON, null);
                }
            } catch (NoAnswer unreachable) {
                // It ends by itself.
            }
        }
    }

    private static boolean hasEnded(JsonNode pod) {
        return Set.of("Succeeded", "Failed").contains(pod.at("/status/phase").asString(""));
    }

    private String pods() {
        return ApiPaths.collection("v1", "pods", namespace);
    }

    private String path(String name) {
        return pods() + "/" + name;
    }
}
