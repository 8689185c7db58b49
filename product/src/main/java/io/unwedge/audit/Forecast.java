package io.unwedge.audit;

import io.unwedge.diagnose.Advice;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.text.English;
import java.util.List;

/**
 * What would become of one pod once its node was proved off and {@code fix} had run.
 *
 * @param certain false if it turns on something unread, or on the scheduler's choice
 * @param help the changes that would give a better outcome
 */
public record Forecast(
        ObjectRef pod, NodeName node, Outcome outcome, boolean certain, String reason, List<Advice> help) {
    /** Worst first. */
    public enum Outcome {
        /** It would not run again until the node is back, or somebody changes something. */
        STAYS,
        /** {@code fix} frees it only with {@code --allow}, or the policy keeps the controller from doing so. */
        NEEDS_CONSENT,
        MOVES;

        public String id() {
            return English.id(this);
        }
    }

    public boolean moves() {
        return outcome == Outcome.MOVES;
    }
}
