"""The robot lesson: learn to cross the room, then drive the route that was learned."""

from qlearnlab.lesson import RobotEnv, choose_action, train

env = RobotEnv()
q_table, rewards_history = train(env, num_episodes=500, alpha=0.2, gamma=0.9)

state, done = env.reset(), False
for step in range(1, 201):
    action = choose_action(q_table, state, epsilon=0)
    print(f"{step:3}. at {state}: {action}")
    state, reward, done = env.step(action)
    if done:
        print("Reached the goal." if reward > 0 else "Crashed.")
        break
else:
    print("Never arrived. Try `qlearnlab diagnose` on a run with these settings.")
