package io.unwedge.recover;

import io.unwedge.plan.Action;
import java.util.List;

/** The port through which an action is sent, once. */
public interface Actuator {
    Result apply(Action action);

    /** Sends actions that {@link Action#goesWith go with} each other, in any order or at once. The results are in their order. */
    default List<Result> applyAll(List<Action> wave) {
        return wave.stream().map(this::apply).toList();
    }

    /** The text is a node's or the server's own account, and may be empty. */
    record Result(Effect effect, String text) {}

    enum Effect {
        APPLIED,
        /** Nothing happened, and a fresh check may lead to a write that works: a precondition failed, or the server was not reached. */
        TRY_AGAIN,
        /** Nothing happened, and asking again would not help. */
        DENIED,
        UNKNOWN
    }
}
