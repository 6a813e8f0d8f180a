export const LessonMenu = () => null;
