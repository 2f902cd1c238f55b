"""The lessons. docs/teaching.md plans a class around them."""

from qlearnlab.lab.tasks import (
    Lesson,
    Task,
    greedy_ending,
    leaders,
    predicted,
    scored,
    start_value,
    tested,
    trained,
)

ROBOT, SNAKE = {"world": "robot-lesson"}, {"world": "snake-repaired"}
FARMING_ROBOT = ROBOT | {"gamma": 0.99, "alpha": 1.0, "initial_q": 150.0, "episodes": 500}
TWO_FLAGS = {"world": "near-far", "gamma": 0.5, "alpha": 1.0, "epsilon": 1.0, "episodes": 200}
WIDE_VIEW = {"world": "snake", "sensors": ["view", "food"], "steps": 200_000}
WATCHING = "train / arena / curve findings"
EPSILONS = {"name": "epsilon", "values": "0, 0.1, 0.9", "seeds": 20}

TRIAL_AND_ERROR = Lesson(
    "Trial and error",
    "A robot with no map and no teacher finds its way to the flag.",
    (
        Task(
            heading="You first",
            text=(
                "This robot can drive forward, turn or wait. Driving earns 1 point and the flag "
                "earns 50. A crash costs 10, and ends the try.",
                "One try, from the start to a flag or a crash, is called an episode.",
            ),
            ask="Steer it to the flag, with the arrow keys or the buttons.",
            moral="Easy, when you can see the map. The robot cannot: it gets only the points.",
            setup=ROBOT,
            panels="board / steer",
            done=lambda session: session.trial.run.history.scores.any(),
        ),
        Task(
            heading="Now the robot",
            text=(
                "It starts out knowing nothing, so it tries things at random. After each move it "
                "notes how well that move turned out, and it slowly comes to prefer the good ones.",
            ),
            ask="Press Train, and let it finish.",
            moral="The curve stays flat until it finds the flag by luck. Then it rises fast.",
            setup=ROBOT,
            panels="train / arena / curve",
            done=lambda session: session.trial.run.finished,
        ),
        Task(
            heading="What did it learn?",
            text=(
                "Under the boards, you can see how it played after 10 and after 100 episodes. "
                "Then go back to Now.",
            ),
            ask="How many steps does one of its games take now?",
            hint="Choose Now, and read the steps above its board when the game ends.",
            moral="No one showed it that route. Learning from rewards is reinforcement learning.",
            setup=ROBOT,
            carries_on=True,
            panels="train / arena",
            answer=lambda session: tested(session)["length"],
        ),
    ),
)

ONE_UPDATE = Lesson(
    "Trace one update",
    "Q-learning is one small calculation. Do it by hand.",
    (
        Task(
            heading="A guess, corrected",
            text=(
                "For every action in every state, the robot keeps a value: its guess at the reward "
                "to come. They all start at 0.",
                "After a move, the target is a better guess. The value goes part of the way there.",
            ),
            ask="Drive forward once. Work out the target, the error and then the new value.",
            moral="That is the whole algorithm. The rest is doing it thousands of times.",
            setup=ROBOT,
            panels="predict / step",
            done=predicted,
        ),
        Task(
            heading="Learning from a crash",
            text=("When an episode ends, nothing comes after it. The future is worth 0.",),
            ask="Crash into a wall, and predict the new value.",
            moral="That move now has a value below 0, so next time it will prefer another.",
            setup=ROBOT,
            panels="predict / step",
            done=lambda session: (step := predicted(session)) and step.ending == "collision",
        ),
        Task(
            heading="Values spread backwards",
            text=(
                "This robot has practised for a while, so the next state is worth something too. "
                "Gamma (γ) says how much that counts.",
            ),
            ask="Take a step whose future value is not 0, and predict it. Use a calculator.",
            moral="So the flag's reward moves back along the route, one step in each episode.",
            setup=ROBOT,
            head_start=600,
            panels="predict / step",
            done=lambda session: (step := predicted(session)) and step.future != 0,
        ),
    ),
)

EXPLORE_OR_EXPLOIT = Lesson(
    "Explore or exploit",
    "Try something new, or keep doing what works?",
    (
        Task(
            heading="Exploring has a cost",
            text=(
                "Epsilon (ε) is the chance that the snake ignores what it knows and moves at "
                "random. That is exploring. Using what it knows is exploiting.",
            ),
            ask="Press Train. While it runs, turn epsilon to 0.5 or more, and watch the curve.",
            moral="The score falls, but it has forgotten nothing: its replay is still as good.",
            setup=SNAKE | {"episodes": 3000},
            dials=("epsilon",),
            panels="train / arena / curve dials",
            done=lambda session: any(
                change.episode + 100 < session.trial.run.episodes
                for change in session.trial.run.changes
                if change.settings.get("epsilon", 0) >= 0.5
            ),
        ),
        Task(
            heading="So why explore at all?",
            text=(
                "One snake can be lucky, so let us train 20 with each epsilon. Afterwards each is "
                "tested with exploring switched off.",
            ),
            ask="Press Compare. Which epsilon does best in the test?",
            hint="Look in the last column of the table, not at the curves.",
            moral=(
                "With no exploring it repeats the first thing that works. With too much, it dies "
                "before it learns much."
            ),
            setup=SNAKE,
            panels="compare / results",
            compare=EPSILONS,
            choices=("0", "0.1", "0.9"),
            answer=leaders("epsilon", "greedy_score"),
        ),
    ),
)

ALPHA_AND_GAMMA = Lesson(
    "Alpha and gamma",
    "How fast should it learn, and how far ahead should it look?",
    (
        Task(
            heading="Alpha: the learning rate",
            text=(
                "Alpha (α) is how far a value moves towards each new target.",
                "This floor is slippery, so the same move is sometimes lucky and sometimes not.",
            ),
            ask="Press Compare. Which alpha does best in the test?",
            hint="Look in the last column of the table.",
            moral="A tiny alpha learns too slowly. At 1, one unlucky slip erases what it knew.",
            setup={"world": "walker", "slip": 0.3, "episodes": 300, "epsilon": 0.1},
            panels="compare / results",
            compare={"name": "alpha", "values": "0.002, 0.2, 1", "seeds": 30},
            choices=("0.002", "0.2", "1"),
            answer=leaders("alpha", "greedy_score"),
        ),
        Task(
            heading="Gamma: now or later?",
            text=(
                "The near flag pays 1 and the far flag pays 10. But every step of waiting "
                "multiplies a reward by gamma (γ).",
            ),
            ask="Train it with gamma at 0.5. What is the start worth?",
            hint="Keep gamma at 0.5, and read the number on the dashed square.",
            moral="Half of 1. From there, the far flag is worth less than 0.1, so it stays near.",
            setup=TWO_FLAGS,
            panels="train / values",
            answer=lambda session: start_value(trained(session)),
            tolerance=0.02,
        ),
        Task(
            heading="Make it patient",
            text=("Watch the arrows turn round, one by one, as you raise gamma and train again.",),
            ask="Find a gamma at which it goes for the far flag.",
            moral="Nothing in the world changed. Gamma alone decides how far ahead it looks.",
            setup=TWO_FLAGS,
            dials=("gamma",),
            panels="train / values / dials",
            done=lambda session: greedy_ending(session) == "far",
        ),
    ),
)

DESIGN_THE_STATE = Lesson(
    "Design the state",
    "What would you need to be told, to play Snake blindfolded?",
    (
        Task(
            heading="A snake that cannot learn",
            text=(
                "The snake never sees the board. It is told a few facts, and those are its state.",
                "This one is not told about the top and bottom walls, or if food is up or down.",
            ),
            ask="Train it. About how much food does it get in the test?",
            hint="Read the large number under 'How good is it?'.",
            moral="No amount of practice helps. It cannot learn from what it cannot sense.",
            setup={"world": "snake-lesson"},
            panels=WATCHING,
            choices=("under 3", "3 to 10", "over 10"),
            answer=lambda session: [
                "under 3"
                if (food := tested(session)["score"]) < 3
                else "3 to 10"
                if food <= 10
                else "over 10"
            ],
        ),
        Task(
            heading="Give it better senses",
            text=("Each sensor multiplies the number of states, and each state needs practice.",),
            ask="Tick sensors and train, until a design scores 20 or more.",
            moral="The same algorithm, told the right things.",
            setup={"world": "snake", "sensors": ["heading"]},
            panels="sensors scoreboard",
            done=lambda session: scored(session) >= 20,
        ),
        Task(
            heading="Do not get trapped",
            text=("A long snake dies by curling into a dead end. What would warn it in time?",),
            ask="Design a snake that scores 60 or more.",
            moral="Choosing what to sense mattered more than any setting.",
            setup={"world": "snake", "sensors": ["danger", "food"]},
            panels="sensors scoreboard",
            done=lambda session: scored(session) >= 60,
        ),
    ),
)

FARMING = Lesson(
    "The robot that farms its reward",
    "It does what you reward, and not what you meant.",
    (
        Task(
            heading="Too clever",
            text=(
                "Here is the robot again: 1 point for driving, and 50 for the flag. But this one "
                "is patient (gamma is 0.99), and it searches until it finds the very best plan.",
            ),
            ask="Train it, and watch. What does it end up doing?",
            hint="Watch the learner's board for a little longer.",
            moral="Driving in circles earns more than the flag, which would end the game.",
            setup=FARMING_ROBOT,
            speed=10_000,
            panels="train / arena",
            choices=("goes to the flag", "crashes", "drives in circles"),
            answer=lambda session: [
                {"goal": "goes to the flag", "collision": "crashes"}.get(
                    tested(session)["usual_ending"], "drives in circles"
                )
            ],
        ),
        Task(
            heading="Reward what you want",
            text=("The robot is not broken. The rewards are. There are several ways to fix them.",),
            ask="Change the rewards, so that this patient robot goes to the flag.",
            moral="Reward the result, not the effort. Real AI systems find such tricks too.",
            setup=FARMING_ROBOT | {"episodes": 5000},
            panels="values / rewards findings",
            done=lambda session: greedy_ending(session) == "goal",
        ),
    ),
)

TOO_SMALL = Lesson(
    "When a table is too small",
    "If it sees more, the table grows too large. A neural network can replace it.",
    (
        Task(
            heading="Let it see everything",
            text=(
                "This snake sees all the cells around its head. Every different picture is a new "
                "state, and needs a row of its own.",
            ),
            ask="Train it. About how many rows does its table have at the end?",
            hint="The number is beside the table's title.",
            moral="And most rows were visited only once or twice. That is too few to learn from.",
            setup=WIDE_VIEW,
            panels="train / table findings",
            answer=lambda session: len(trained(session).q),
            tolerance=0.1,
        ),
        Task(
            heading="A network instead",
            text=(
                "DQN swaps the table for a neural network, which gives similar pictures similar "
                "values. What it learns in one state helps in others that it has never seen.",
            ),
            ask="Train it, with the same senses and the same number of steps.",
            moral="Compare that with the table's score. This is the idea that learned Atari games.",
            setup=WIDE_VIEW | {"algorithm": "dqn"},
            panels=WATCHING,
            done=lambda session: session.trial.run.finished and session.trial.review,
        ),
    ),
)

LESSONS = {
    "trial-and-error": TRIAL_AND_ERROR,
    "one-update": ONE_UPDATE,
    "explore-or-exploit": EXPLORE_OR_EXPLOIT,
    "alpha-and-gamma": ALPHA_AND_GAMMA,
    "design-the-state": DESIGN_THE_STATE,
    "farming": FARMING,
    "too-small": TOO_SMALL,
}
