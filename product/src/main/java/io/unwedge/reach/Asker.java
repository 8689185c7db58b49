package io.unwedge.reach;

/** Who wants to reach a node, which decides how a refusal says to get there. */
public enum Asker {
    /** At the command line, and so able to add a flag. */
    PERSON,
    /** Set up through the chart's values. */
    CONTROLLER
}
