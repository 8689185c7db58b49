package io.unwedge.reach;

import io.unwedge.cluster.AccessReviews;
import io.unwedge.cluster.Permission;
import io.unwedge.cluster.client.ApiClient;
import io.unwedge.snapshot.UserError;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells someone without node access how to get it. The API server is asked once, and only when that is to be said. */
final class OpenWays {
    private final ApiClient api;
    private final String podNamespace;
    private final Asker asker;
    private @Nullable String advice;

    OpenWays(ApiClient api, String podNamespace, Asker asker) {
        this.api = api;
        this.podNamespace = podNamespace;
        this.asker = asker;
    }

    synchronized String advice() {
        if (asker == Asker.CONTROLLER) {
            return "the controller needs the agent there, which takes the chart's values agent.enabled and rbac.agent";
        }
        if (advice == null) {
            advice = "add --node-exec 'ssh {node} sudo sh'"
                    + (mayRunPods()
                            ? " or --node-pod busybox, which need nothing installed, or install the agent"
                            : ", which needs nothing installed, or have an administrator install the agent");
        }
        return advice;
    }

    /** A way is left out only if it is known to be closed. */
    private boolean mayRunPods() {
        try {
            return new AccessReviews(api)
                    .review(Optional.empty(), Permission.temporaryPods(podNamespace)).stream()
                            .noneMatch(review -> Boolean.FALSE.equals(review.allowed()));
        } catch (UserError unanswered) {
            return true;
        }
    }
}
