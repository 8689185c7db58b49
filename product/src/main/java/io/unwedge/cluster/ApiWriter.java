package io.unwedge.cluster;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.cluster.client.ApiPaths;
import io.unwedge.cluster.client.NoAnswer;
import io.unwedge.cluster.client.Response;
import io.unwedge.plan.Action;
import io.unwedge.plan.Quarantine;
import io.unwedge.recover.Actuator;
import io.unwedge.recover.Actuator.Effect;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.KubeletPods;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Taint;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Sends the actions that the API server carries out. Every write is conditional on the UID or the resource version that its guards saw. */
public final class ApiWriter implements Actuator {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private final ApiClient client;
    private final Function<Action.OnNode, Result> nodes;
    private final Function<Action.Fencing, Result> fences;

    /** @param nodes carries out the repairs that run on a machine */
    public ApiWriter(ApiClient client, Function<Action.OnNode, Result> nodes) {
        this(client, nodes, action -> new Result(Effect.DENIED, "no fencing is configured"));
    }

    public ApiWriter(ApiClient client, Function<Action.OnNode, Result> nodes, Function<Action.Fencing, Result> fences) {
        this.fences = fences;
        this.client = client;
        this.nodes = nodes;
    }

    @Override
    public Result apply(Action action) {
        return carryOut(action);
    }

    @Override
    public List<Result> applyAll(List<Action> wave) {
        return SideBySide.run(
                wave.stream()
                        .<Supplier<Result>>map(action -> () -> carryOut(action))
                        .toList(),
                wave.size());
    }

    private Result carryOut(Action action) {
        if (action instanceof Action.OnNode repair) {
            return nodes.apply(repair);
        } else if (action instanceof Action.Fencing fencing) {
            return fences.apply(fencing);
        } else if (action instanceof Action.Evict evict) {
            return evict(evict);
        } else if (action instanceof Action.ForceDelete delete) {
            return delete(action, delete.pod(), deleteOptions(delete.pod()).put("gracePeriodSeconds", 0));
        } else if (action instanceof Action.FreeLease free) {
            return delete(action, free.lease(), deleteOptions(free.lease()));
        } else if (action instanceof Action.MarkFailed failed) {
            return markFailed(failed);
        } else if (action instanceof Action.Release release) {
            return release(release);
        } else if (action instanceof Action.Detach detach) {
            return delete(action, detach.attachment(), deleteOptions(detach.attachment()));
        } else if (action instanceof Action.CreatePlaceholder create) {
            return createPlaceholder(create);
        } else if (action instanceof Action.RemovePlaceholder remove) {
            return delete(action, remove.node(), deleteOptions(remove.node()));
        }
        return mergePatch(action);
    }

    /** One request to the API server. */
    public interface Write {
        Response send() throws NoAnswer;
    }

    /** Sends an action's request, and says what came of it. */
    public static Result outcome(Action action, Write write) {
        try {
            Response response = write.send();
            return new Result(effect(action, response), response.ok() ? "" : response.message());
        } catch (NoAnswer silence) {
            return new Result(
                    silence.outcomeUnknown() ? Effect.UNKNOWN : Effect.TRY_AGAIN, String.valueOf(silence.getMessage()));
        }
    }

    private static Effect effect(Action action, Response response) {
        if (response.ok()) {
            return Effect.APPLIED;
        }
        return switch (response.status()) {
            case 404, 409 -> Effect.TRY_AGAIN;
            // For an eviction this is a disruption budget's no.
            case 429 ->
                action instanceof Action.Evict && response.message().contains("disruption budget")
                        ? Effect.DENIED
                        : Effect.TRY_AGAIN;
            // A JSON patch whose test fails is answered as an invalid request, without details.
            case 422 ->
                action instanceof Action.Release && !response.message().contains("denied")
                        ? Effect.TRY_AGAIN
                        : Effect.DENIED;
            // An eviction under two budgets is turned down with this status, before anything is changed.
            case 500 ->
                action instanceof Action.Evict && response.message().contains("more than one PodDisruptionBudget")
                        ? Effect.DENIED
                        : Effect.UNKNOWN;
            default -> response.status() >= 500 ? Effect.UNKNOWN : Effect.DENIED;
        };
    }

    private Result markFailed(Action.MarkFailed failed) {
        // A delete sets no DisruptionTarget condition, so a Job's policy that ignores disruptions would count the pod
        // without this one.
        ObjectNode patch = JSON.objectNode();
        patch.putObject("metadata").put("resourceVersion", version(failed.pod()));
        patch.putObject("status")
                .put("phase", "Failed")
                .put("message", "its node was off")
                .putArray("conditions")
                .addObject()
                .put("type", "DisruptionTarget")
                .put("status", "True")
                .put("reason", "NodeOff");
        String path = ApiPaths.of(failed.pod().ref()) + "/status";
        return send(failed, "PATCH", path, "application/strategic-merge-patch+json", patch);
    }

    private Result evict(Action.Evict evict) {
        ObjectRef pod = evict.pod().ref();
        ObjectNode eviction = JSON.objectNode().put("apiVersion", "policy/v1").put("kind", "Eviction");
        eviction.putObject("metadata").put("name", pod.name()).put("namespace", pod.namespace());
        eviction.set("deleteOptions", deleteOptions(evict.pod()).put("gracePeriodSeconds", evict.graceSeconds()));
        return send(evict, "POST", ApiPaths.of(pod) + "/eviction", ApiClient.JSON, eviction);
    }

    private Result createPlaceholder(Action.CreatePlaceholder create) {
        ObjectNode node = JSON.objectNode().put("apiVersion", "v1").put("kind", "Node");
        node.putObject("metadata").put("name", create.node().value());
        create.mark().annotations().forEach(annotations(node)::put);
        annotations(node)
                .put(Action.CreatePlaceholder.MANAGED, "true")
                .put(Quarantine.PLACEHOLDER, create.mark().recovery());
        node.putObject("spec").put("unschedulable", true);
        return send(create, "POST", ApiPaths.of(Kind.NODE, null), ApiClient.JSON, node);
    }

    /** The resource version covers the cordon, the boot id and the entries' positions. Each entry is tested as well, as it would be by hand. */
    private Result release(Action.Release release) {
        Node node = release.node();
        ArrayNode patch = JSON.arrayNode();
        patch.addObject()
                .put("op", "test")
                .put("path", "/metadata/resourceVersion")
                .put("value", version(node));
        for (int position : release.positions()) {
            String path = "/status/volumesInUse/" + position;
            String entry = node.volumesInUse().get(position).value();
            patch.addObject().put("op", "test").put("path", path).put("value", entry);
            patch.addObject().put("op", "remove").put("path", path);
        }
        return send(release, "PATCH", ApiPaths.of(node.ref()) + "/status", ApiClient.JSON_PATCH, patch);
    }

    private static void mark(ObjectNode patch, Quarantine mark) {
        Quarantine.KEYS.forEach(annotations(patch)::putNull);
        mark.annotations().forEach(annotations(patch)::put);
    }

    /** The actions that change a few fields of one object. */
    private Result mergePatch(Action action) {
        ObjectNode patch = JSON.objectNode();
        if (action instanceof Action.Cordon cordon) {
            mark(patch, cordon.mark());
            patch.putObject("spec").put("unschedulable", true);
            return merge(action, cordon.node(), "", patch);
        } else if (action instanceof Action.RestoreCordon restore) {
            mark(patch, restore.mark());
            if (restore.lift()) {
                patch.putObject("spec").putNull("unschedulable");
            }
            return merge(action, restore.node(), "", patch);
        } else if (action instanceof Action.Uncordon uncordon) {
            Quarantine.KEYS.forEach(annotations(patch)::putNull);
            annotations(patch).putNull(Quarantine.PLACEHOLDER);
            if (uncordon.lift()) {
                patch.putObject("spec").putNull("unschedulable");
            }
            return merge(action, uncordon.node(), "", patch);
        } else if (action instanceof Action.Retaint retaint) {
            ArrayNode taints = patch.putObject("spec").putArray("taints");
            retaint.result().forEach(taint -> taints.add(taint(taint)));
            return merge(action, retaint.node(), "", patch);
        } else if (action instanceof Action.Probe probe) {
            patch.putObject("status").putObject("nodeInfo").put("osImage", probe.osImage());
            return merge(action, probe.node(), "/status", patch);
        } else if (action instanceof Action.Tag tag) {
            annotations(patch).put(KubeletPods.PROBE, tag.value().isEmpty() ? null : tag.value());
            return merge(action, tag.pod(), "", patch);
        } else if (action instanceof Action.CreditRetry credit) {
            String credited = String.join(",", credit.creditedAfter());
            annotations(patch).put(Action.CreditRetry.CREDITED, credited.isEmpty() ? null : credited);
            patch.putObject("spec").put("backoffLimit", credit.limit());
            return merge(action, credit.job(), "", patch);
        } else if (action instanceof Action.ScaleToZero scale) {
            patch.putObject("spec").put("replicas", 0);
            return merge(action, scale.replicaSet(), "/scale", patch);
        }
        throw new IllegalArgumentException("no request is defined for " + action.verb());
    }

    private Result send(Action action, String method, String path, String contentType, JsonNode body) {
        return outcome(action, () -> client.sendOnce(method, path, contentType, body.toString()));
    }

    /** A resource version in a merge patch is a precondition. It also makes replacing a whole list, such as the taints, safe. */
    private Result merge(Action action, ApiObject object, String subresource, ObjectNode patch) {
        patch.withObjectProperty("metadata").put("resourceVersion", version(object));
        return send(action, "PATCH", ApiPaths.of(object.ref()) + subresource, ApiClient.MERGE_PATCH, patch);
    }

    private static ObjectNode annotations(ObjectNode object) {
        return object.withObjectProperty("metadata").withObjectProperty("annotations");
    }

    private static ObjectNode taint(Taint taint) {
        ObjectNode entry = JSON.objectNode()
                .put("key", taint.key())
                .put("value", taint.value())
                .put("effect", taint.effect());
        return taint.added() == null
                ? entry
                : entry.put("timeAdded", taint.added().toString());
    }

    private static String version(ApiObject object) {
        return Objects.requireNonNull(object.meta().resourceVersion());
    }

    private static ObjectNode deleteOptions(ApiObject object) {
        ObjectNode options = JSON.objectNode();
        options.putObject("preconditions")
                .put("uid", Objects.requireNonNull(object.uid()).value())
                .put("resourceVersion", version(object));
        return options;
    }

    private Result delete(Action action, ApiObject object, ObjectNode options) {
        return send(action, "DELETE", ApiPaths.of(object.ref()), ApiClient.JSON, options);
    }
}
