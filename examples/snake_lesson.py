"""The Snake lesson. It barely learns: can you change `get_state` so that it does?"""

from qlearnlab.lesson import Game, choose_action, update_q

ALPHA, GAMMA, EPSILON = 0.1, 0.9, 0.1
DIRECTIONS = {"right": (1, 0), "left": (-1, 0), "down": (0, 1), "up": (0, -1)}
WIDTH = 20


def get_state(snake, food):
    x, y = snake.body[0]
    return (
        x + snake.dx < 0 or (x + snake.dx) % WIDTH == 0,
        (x - 1, y) in snake.body,
        (x + 1, y) in snake.body,
        *((snake.dx, snake.dy) == direction for direction in DIRECTIONS.values()),
        food.x > x,
    )


def get_reward(game, ate_food, died):
    if died:
        return -10
    if ate_food:
        return 10
    x, y = game.snake.body[0]
    return 1 / (abs(game.food.x - x) + abs(game.food.y - y) + 1)


q_table, scores = {}, []
for episode in range(1, 1001):
    game = Game()
    state = get_state(game.snake, game.food)
    q_table.setdefault(state, dict.fromkeys(DIRECTIONS, 0.0))
    while game.running:
        action = choose_action(q_table, state, EPSILON)
        ate_food, died = game.step(DIRECTIONS[action])
        next_state, reward = get_state(game.snake, game.food), get_reward(game, ate_food, died)
        update_q(q_table, state, action, reward, next_state, ALPHA, GAMMA, done=died)
        state = next_state
    scores.append(game.score)
    if episode % 100 == 0:
        print(f"Episode {episode:4}   mean score {sum(scores[-100:]) / 100:.2f}")
