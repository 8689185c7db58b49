package io.unwedge.cluster.state;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.cluster.client.ApiPaths;
import io.unwedge.cluster.client.NoAnswer;
import io.unwedge.cluster.client.Response;
import io.unwedge.recover.StateUnavailable;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The objects of one resource that Unwedge keeps in its state namespace. Every failure is a {@link StateUnavailable}. */
public final class StateObjects {
    private static final String LABEL = "unwedge.io/state";

    private final ApiClient client;
    private final String apiVersion;
    private final String kind;
    private final String role;
    private final String collection;
    private final String description;

    StateObjects(ApiClient client, String apiVersion, String kind, String namespace, String role) {
        this.client = client;
        this.apiVersion = apiVersion;
        this.kind = kind;
        this.role = role;
        collection = ApiPaths.collection(apiVersion, kind.toLowerCase(Locale.ROOT) + "s", namespace);
        description = "the " + role + "s in namespace " + namespace;
    }

    ObjectNode blank(String name) {
        ObjectNode object = JsonNodeFactory.instance
                .objectNode()
                .put("apiVersion", apiVersion)
                .put("kind", kind);
        object.putObject("metadata")
                .put("name", name)
                .putObject("labels")
                .put("app.kubernetes.io/managed-by", "unwedge")
                .put(LABEL, role);
        return object;
    }

    public static String name(JsonNode object) {
        return object.path("metadata").path("name").asString("");
    }

    public static String version(JsonNode object) {
        return object.path("metadata").path("resourceVersion").asString("");
    }

    /** @param requirements further terms of the label selector */
    Collection<JsonNode> list(String... requirements) throws StateUnavailable {
        String selector = Stream.concat(Stream.of(LABEL + "=" + role), Stream.of(requirements))
                .collect(Collectors.joining(","));
        JsonNode items = answer("read", send("GET", collection + "?labelSelector=" + ApiPaths.escape(selector), null))
                .path("items");
        if (!items.isArray()) {
            throw StateUnavailable.passing("cannot read " + description + ": the API server's answer is not a list");
        }
        return items.values();
    }

    Optional<JsonNode> get(String name) throws StateUnavailable {
        Response response = send("GET", path(name), null);
        return response.status() == 404 ? Optional.empty() : Optional.of(answer("read", response));
    }

    /**
     * Empty if someone else was first.
     *
     * @param version the one to replace; empty to create
     */
    Optional<JsonNode> write(ObjectNode object, String version) throws StateUnavailable {
        object.withObjectProperty("metadata").put("resourceVersion", version);
        Response response = version.isEmpty()
                ? send("POST", collection, object.toString())
                : send("PUT", path(name(object)), object.toString());
        return response.status() == 409 || (response.status() == 404 && !version.isEmpty())
                ? Optional.empty()
                : Optional.of(answer("write", response));
    }

    /** Leaves an object that has changed since that version. */
    void delete(String name, String version) throws StateUnavailable {
        ObjectNode options = JsonNodeFactory.instance.objectNode();
        options.putObject("preconditions").put("resourceVersion", version);
        Response response = send("DELETE", path(name), options.toString());
        if (response.status() != 404 && response.status() != 409) {
            answer("delete", response);
        }
    }

    private String path(String name) {
        return collection + "/" + ApiPaths.segment(name);
    }

    private Response send(String method, String path, @Nullable String body) throws StateUnavailable {
        try {
            return client.send(method, path, ApiClient.JSON, body);
        } catch (NoAnswer silence) {
            throw StateUnavailable.passing("cannot reach " + description + ": " + silence.getMessage());
        }
    }

    private JsonNode answer(String verb, Response response) throws StateUnavailable {
        if (response.ok()) {
            return response.json();
        }
        String message = "cannot " + verb + " " + description + ": " + response.message();
        if (response.status() == 429 || response.status() >= 500) {
            throw StateUnavailable.passing(message);
        }
        // GKE Autopilot closes kube-system to everyone, whatever their roles.
        String wayOut = response.message().contains(" is managed and ")
                ? " (no role grants that: give another namespace as --state-namespace, the controller's if there is one)"
                : " ('unwedge check' shows the role that grants it)";
        throw switch (response.status()) {
            case 403 -> StateUnavailable.denied(message + wayOut);
            case 404 -> StateUnavailable.denied(message);
            default -> StateUnavailable.lasting(message);
        };
    }
}
