package io.unwedge.cluster;

import io.unwedge.cluster.client.ApiClient;
import io.unwedge.cluster.client.ApiPaths;
import io.unwedge.cluster.client.NoAnswer;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.UserError;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A kubelet's own port, for someone without {@code nodes/proxy}. The API server asks for that permission for every path, and only the
 * kubelet knows the finer ones.
 *
 * <p>The node gets to see the user's credentials. So it is dialled only for a user who holds that permission and not the proxy's, and
 * only if the cluster's authority vouches for its certificate.
 */
final class DirectKubelet {
    /** By a path's first segment. Goroutines have none. */
    static final Map<String, String> SUBRESOURCES =
            Map.of("pods", "pods", "healthz", "healthz", "metrics", "metrics", "stats", "stats", "logs", "log");

    interface Call<T> {
        T on(ApiClient kubelet) throws SourceUnavailable;
    }

    private final ApiClient api;
    private final NodeName node;
    private final Map<String, Boolean> held = new HashMap<>();
    private @Nullable SourceUnavailable unreachable;

    DirectKubelet(ApiClient api, NodeName node) {
        this.api = api;
        this.node = node;
    }

    /** Silence counts as the proxy's refusal: it says nothing of the kubelet, since the user's network may not lead there. */
    <T> T ask(String path, SourceUnavailable refusal, Call<T> call) throws SourceUnavailable {
        String subresource = SUBRESOURCES.get(path.substring(1).split("[/?]", 2)[0]);
        if (subresource == null || !held.computeIfAbsent(subresource, this::holds)) {
            throw refusal;
        }
        if (unreachable != null) {
            throw unreachable;
        }
        URI address = address().orElseThrow(() -> refusal);
        try (ApiClient kubelet = api.peer(address).orElseThrow(() -> refusal)) {
            return call.on(kubelet);
        } catch (SourceUnavailable unseen) {
            if (unseen.why() != Gap.Why.SILENT && unseen.why() != Gap.Why.FAILED) {
                throw unseen;
            }
            unreachable = new SourceUnavailable(
                    Gap.Why.FORBIDDEN,
                    refusal.getMessage() + ", and the kubelet's own port " + address.getAuthority()
                            + " cannot be used: " + unseen.getMessage());
            throw unreachable;
        }
    }

    /** The API server also relays a kubelet's own 403, so a node could ask for an administrator's credentials that way. */
    private boolean holds(String subresource) {
        try {
            AccessReviews reviews = new AccessReviews(api);
            return reviews.allows(Permission.ofKubelet(subresource, node))
                    && !reviews.allows(Permission.ofKubelet("proxy", node));
        } catch (UserError unanswered) {
            return false;
        }
    }

    private Optional<URI> address() {
        try {
            JsonNode status = api.get(ApiPaths.of(ObjectRef.of(node))).json().path("status");
            int port = status.at("/daemonEndpoints/kubeletEndpoint/Port").asInt(0);
            for (JsonNode address : status.path("addresses")) {
                if (port > 0 && address.path("type").asString("").equals("InternalIP")) {
                    return Optional.of(
                            new URI("https", null, address.path("address").asString(""), port, null, null, null));
                }
            }
            return Optional.empty();
        } catch (NoAnswer | URISyntaxException unknown) {
            return Optional.empty();
        }
    }
}
